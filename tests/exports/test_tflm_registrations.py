"""What can be checked of an export for TFLM without a TFLM."""

import re
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.model.graph import Quantization
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder
from support import save_model

RVV = {"runtime": "tflm", "target": "coralnpu", "kernels": "rvv", "output": "out"}


def with_sums(*kinds):
    graph = GraphBuilder()
    value, outputs = graph.input((4,), "int32"), []
    for kind in kinds:
        outputs.append(graph.tensor((4,), "int32"))
        graph.add(kind, [value, value], outputs[-1:])
    return graph.finish(outputs)


@pytest.mark.slow
def test_the_export_says_what_the_weights_cost_and_links_only_what_tflm_must_run():
    graph, unit = GraphBuilder(), Quantization((1 / 64,), (0,))
    graph.add("CALL_ONCE", [], [], init_subgraph_index=1)
    value, output = (
        graph.input((1, 4, 4, 8), "int8", unit),
        graph.tensor((1, 4, 4, 16), "int8", unit),
    )
    weights = np.random.RandomState(0).randint(-127, 128, (16, 3, 3, 8)).astype(np.int8)
    inputs = [value, graph.constant(weights, Quantization((1 / 512,), (0,))), None]
    graph.add("CONV_2D", inputs, [output], padding=0, stride_w=1, stride_h=1)  # it needs scratch
    model = save_model([graph.finish([output]), GraphBuilder().finish([])], Path("layer.tflite"))
    kbench.export(model, **RVV)  # so that the next finds every object in the cache
    done = kbench.export(model, **RVV)
    whole, light = (Path("out", name).read_bytes() for name in done.files if ".tflite" in name)
    assert whole == model.read_bytes()
    assert read_model(light, "light").main.operators[1].type == "KBENCH_CONV_2D"
    packed = int(re.search(r"layer_weights\[(\d+)\]", Path("out/src/layer_data.c").read_text())[1])
    assert done.facts["Kernels"] == "TFLM's own for 1, rvv for 1 of 2 operators"
    assert done.facts["Packed weights"].startswith(f"{packed:,} bytes are added")
    assert "1,152 bytes are no longer read" in done.facts["layer.tflite"]
    assert f"{packed + len(light) - len(whole):+,} bytes" in done.facts["layer_stripped.tflite"]
    assert done.facts["TFLM arena"].startswith("not measured")
    assert "ARENA_BYTES" not in Path("out/layer.h").read_text()
    resolver = Path("out/src/layer_resolver.cc").read_text()
    assert re.findall(r"resolver\.(Add\w+)", resolver) == ["AddCallOnce"]
    assert not [name for name in done.files if "platform" in name or "example" in name]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, r"takes no operator of sums \(.*int32"),
        ({"kernels": "reference"}, "give --kernels"),
        ({"only": "0"}, "--only is not for"),
        ({"register": {"ADD": "Mine"}}, "--register needs your TFLM"),
        ({"target": "iss"}, "needs a vector unit"),
    ],
)
def test_what_cannot_be_exported_is_refused_and_nothing_is_written(options, words):
    model = save_model([with_sums("ADD")], Path("sums.tflite"))
    with pytest.raises(kbench.InputError, match=words):
        kbench.export(model, **{**RVV, **options})
    assert not Path("out").exists()
