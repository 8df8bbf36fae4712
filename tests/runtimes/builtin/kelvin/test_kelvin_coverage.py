"""Which operators of whole models Kelvin's kernels take, and in how much arena."""

from contextlib import suppress
from dataclasses import replace

import pytest

from kbench.model.reader import read_model
from kbench.model.writer import write_model
from kbench.runtimes.builtin.arena import plan_arena
from kbench.runtimes.builtin.call import Unsupported
from kbench.runtimes.builtin.program import prepare
from kbench.runtimes.builtin.selection import kernel_set
from kbench.target.loader import load_target
from support import ROOT
from support.weighted_cases import SAME, Cases

SHARED = ROOT.parent / "shared"
MODELS = sorted(
    path
    for folder in ("models", "field")
    for path in (SHARED / folder).rglob("*.tflite")
    if path.parent.name != "refused"
)
MOSTLY_UNQUANTISED = (
    *("audio_front_end", "dtln_float", "hello_world_float"),
    *("lyra_soundstream_encoder", "mnist_lstm_float", "resnet_float"),
)


def programs(data):
    """With the reference kernels, and with Kelvin's wherever they accept."""
    reference = prepare(read_model(data, "model"))
    kernels, calls = kernel_set("kelvin").operators, dict(reference.calls)
    for op in (op for op in calls if op.type in kernels):
        with suppress(Unsupported):
            calls[op] = kernels[op.type](op, calls[op], load_target("kelvin-timed"))
    return reference, replace(reference, calls=calls)


def assert_within_limit(reference, fast):
    assert plan_arena(fast).size <= 1.25 * plan_arena(reference).size + 8192


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_real_models(path):
    reference, fast = programs(path.read_bytes())
    assert_within_limit(reference, fast)
    if path.stem not in MOSTLY_UNQUANTISED:
        left = {op.type for op, call in fast.calls.items() if call is reference.calls[op]}
        assert left <= {"CALL_ONCE", "SHAPE", "VAR_HANDLE"}


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize("kind", ["CONV_2D", "DEPTHWISE_CONV_2D"])
@pytest.mark.parametrize("shape", [(1, 90, 90, 20), (1, 1, 4000, 20), (40, 9, 9, 20)])
def test_one_large_layer(dtype, kind, shape):
    cases = Cases()
    data, is_conv = cases.input(shape, dtype), kind == "CONV_2D"
    weights = cases.weights(data, (2 if is_conv else 1, 5, 5, 20), 25, axis=0 if is_conv else 3)
    output = cases.output((*shape[:3], 2 if is_conv else 20), dtype)
    options = {"padding": SAME, "stride_h": 1, "stride_w": 1}
    options |= {} if is_conv else {"depth_multiplier": 1}
    cases.graph.add(kind, [data, weights], [output], **options)
    assert_within_limit(*programs(write_model(cases.subgraphs())))
