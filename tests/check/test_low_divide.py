"""A core whose float divide can be one step low. Here every inexact quotient that can be, is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

import kbench
from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from kbench.runners.catalog import RUNNERS
from support import rebuild, save_model

pytestmark = pytest.mark.slow

SHAPE = (1, 6, 6, 7)
SCALE = 0.3
RANDOM = np.random.RandomState(0).uniform(-3, 3, SHAPE).astype(np.float32)
NEAR_TIES = np.resize((np.arange(-10, 10) + 0.5) * np.float32(SCALE), SHAPE).astype(np.float32)


@pytest.fixture
def as_real_core(monkeypatch):
    monkeypatch.setitem(RUNNERS, "cyclesim", replace(RUNNERS["cyclesim"], is_repeatable=False))


def build(graph, outputs, values):
    np.savez("inputs.npz", values)
    model = save_model([graph.finish(outputs)], Path("model.tflite"))
    return kbench.build(model, target="coralnpu", input="inputs.npz", output="build")


def run_dividing_low(image):
    """Makes each fdiv.s and fsqrt.s round towards zero."""
    data = bytearray(image.elf.read_bytes())
    with image.elf.open("rb") as file:
        text = ELFFile(file).get_section_by_name(".text")
        words = np.frombuffer(data, "<u4", text["sh_size"] // 4, text["sh_offset"])
    divides = np.isin(words & 0xFE00707F, [0x18007053, 0x58007053])
    assert divides.any()
    words[divides] ^= 0x6000
    image.elf.write_bytes(data)
    return kbench.run(image)


def quantized(graph, source):
    output = graph.tensor(source.shape, "int8", Quantization((SCALE,), (3,)))
    graph.add("QUANTIZE", [source], [output])
    return output


def quantizer():
    graph = GraphBuilder()
    return build(graph, [quantized(graph, graph.input(SHAPE, "float32"))], NEAR_TIES)


@pytest.mark.parametrize("is_mixed", [False, True])
def test_floats_stay_within_their_tolerance(as_real_core, is_mixed):
    graph = GraphBuilder()
    data = graph.input(SHAPE, "float32")
    shapes = (SHAPE, SHAPE, SHAPE, (1, 2, 2, 7), (1, 7))
    outputs = softmax, logistic, tanh, pool, mean = [graph.tensor(s, "float32") for s in shapes]
    graph.add("SOFTMAX", [data], [softmax], beta=1.0)
    graph.add("LOGISTIC", [data], [logistic])
    graph.add("TANH", [data], [tanh])
    window = {"filter_height": 3, "filter_width": 3, "stride_h": 3, "stride_w": 3}
    graph.add("AVERAGE_POOL_2D", [data], [pool], padding=1, **window)
    graph.add("MEAN", [data, graph.constant(np.array([1, 2], np.int32))], [mean], keep_dims=False)
    if is_mixed:
        outputs = [quantized(graph, output) for output in outputs]
    assert run_dividing_low(build(graph, outputs, RANDOM)).outputs == "match"


def test_a_low_quotient_that_is_then_quantized_is_no_mismatch(as_real_core):
    graph = GraphBuilder()
    data, mean = graph.input((1, 3, 1, 252), "float32"), graph.tensor((1, 252), "float32")
    graph.add("MEAN", [data, graph.constant(np.array([1, 2], np.int32))], [mean], keep_dims=False)
    sums = np.stack([3 * NEAR_TIES.ravel(), *np.zeros((2, 252), np.float32)])
    result = run_dividing_low(build(graph, [quantized(graph, mean)], sums.reshape(data.shape)))
    assert result.outputs == "unchecked"


def test_quantize_itself_is_no_mismatch(as_real_core):
    result = run_dividing_low(quantizer())
    assert result.outputs == "unchecked"
    assert "one step low" in result.outputs_reason


def test_nor_is_a_resize(as_real_core):
    graph = GraphBuilder()
    data, output = graph.input(SHAPE, "float32"), graph.tensor((1, 18, 9, 7), "float32")
    size = graph.constant(np.array([18, 9], np.int32))
    graph.add("RESIZE_NEAREST_NEIGHBOR", [data, size], [output], align_corners=False)
    result = run_dividing_low(build(graph, [output], RANDOM))
    assert result.outputs == "unchecked"
    assert "one step low" in result.outputs_reason


def test_a_simulator_has_no_such_excuse():
    assert run_dividing_low(quantizer()).outputs == "mismatch"


def test_a_kernel_that_breaks_ties_wrongly_still_fails(as_real_core):
    image = quantizer()
    [header] = (path.relative_to(image.folder) for path in image.folder.rglob("quantize.h"))
    wrong = "__builtin_roundf(x / args.scale - 0.001f)"
    rebuild(image, header, "__builtin_roundf(x / args.scale)", wrong)
    assert run_dividing_low(image).outputs == "mismatch"
