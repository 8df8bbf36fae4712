"""What can be checked of an export for TFLM without a TFLM."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import kbench
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder
from support import dense_graph, save_model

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
    graph = GraphBuilder()
    graph.add("CALL_ONCE", [], [], init_subgraph_index=1)
    main = dense_graph(layers=1, width=32)
    main = replace(main, operators=(*main.operators, *graph.finish([]).operators))
    model = save_model([main, GraphBuilder().finish([])], Path("dense.tflite"))
    done = kbench.export(model, **RVV)
    whole, light = (Path("out", name).read_bytes() for name in done.files if ".tflite" in name)
    assert whole == model.read_bytes()
    assert read_model(light, "light").main.operators[0].type == "KBENCH_FULLY_CONNECTED"
    packed = int(re.search(r"dense_weights\[(\d+)\]", Path("out/src/dense_data.c").read_text())[1])
    assert done.facts["Kernels"] == "rvv for 2, TFLM's own for 1 of 3 operators"
    assert done.facts["Packed weights"].startswith(f"{packed:,} bytes are added")
    assert "1,024 bytes are no longer read" in done.facts["dense.tflite"]
    assert f"{packed + len(light) - len(whole):+,} bytes" in done.facts["dense_stripped.tflite"]
    assert done.facts["TFLM arena"].startswith("not measured")
    assert "ARENA_BYTES" not in Path("out/dense.h").read_text()
    resolver = Path("out/src/dense_resolver.cc").read_text()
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
