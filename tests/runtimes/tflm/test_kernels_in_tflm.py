"""kbench's kernels inside a real TFLM. Set KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE to run these."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from kbench.reports.terminal.operators import _notes
from kbench.runtimes.builtin.starter import new_kernels
from support import assert_matches_oracle, dense_graph, save_model
from support.arena_cases import with_plan
from support.real_tflm import NEEDS_TFLM, TFLM

pytestmark = NEEDS_TFLM

RVV = {"target": "coralnpu", "kernels": "rvv", "runtime": "tflm", **TFLM}
KELVIN = {**RVV, "target": "kelvin-timed", "kernels": "kelvin"}
ON_BOTH = pytest.mark.parametrize("options", [RVV, KELVIN], ids=["rvv", "kelvin"])


@ON_BOTH
@pytest.mark.parametrize(
    "name", ["kws_int8", "keyword_svdf", "mnist_lstm_int8", "wakeword_streaming", "dtln"]
)
def test_published_models_match_on_the_same_kernels_as_the_builtin_runtime(shared, name, options):
    model = shared / "models" / f"{name}.tflite"
    result = kbench.run(model, profile=True, warmup=2, **options)
    assert result.outputs == "match", result.outputs_reason
    builtin = kbench.build(model, target=options["target"], kernels=options["kernels"])
    assert result.fast_operators == sum(not each.declined for each in builtin.manifest.choices)
    assert {op.kernel for op in result.ops} <= {options["kernels"], "tflm"}
    assert result.repacking.unread and not result.repacking.replaced


@ON_BOTH
def test_the_least_arena_is_the_least(options):
    model = save_model([dense_graph()], Path("dense.tflite"))
    least = kbench.build(model, **options).manifest.tflm_arena_bytes
    assert kbench.run(model, arena=least, **options).outputs == "match"
    with pytest.raises(kbench.InputError, match=f"needs {least:,} bytes"):
        kbench.run(model, arena=least - 16, **options)


def test_a_row_names_tflms_kernel_or_the_registered_one_and_why(tmp_path):
    graph, unit = GraphBuilder(), Quantization((0.1,), (0,))
    outputs = []
    for dtype, scale in ("int32", None), ("int8", unit):
        for kind in "ADD", "MUL":
            value, output = graph.input((8,), dtype, scale), graph.tensor((8,), dtype, scale)
            graph.add(kind, [value, value], [output], fused_activation_function=0)
            outputs.append(output)
    inputs = [np.arange(8, dtype=tensor.dtype) for tensor in outputs]
    register = {"MUL": "tflite::Register_MUL"}
    result = assert_matches_oracle(
        [graph.finish(outputs)], tmp_path, inputs, register=register, **RVV
    )
    assert [op.kernel for op in result.ops] == ["tflm", "registered", "rvv", "rvv"]
    assert all("int32" in op.declined and "tflite::" in _notes(op) for op in result.ops[:2])
    assert [each.op for each in result.fallbacks] == ["ADD"]
    assert result.fast_operators == 2 and 0 < result.outside_fast_path < 1


@pytest.mark.parametrize(("stack", "rest"), [("mine", "tflm"), ("mine,rvv", "rvv")])
def test_what_a_folder_declines_at_set_up_goes_to_the_next(stack, rest):
    model = save_model([dense_graph(layers=3)], Path("three.tflite"))
    [path] = new_kernels("FULLY_CONNECTED", model, "mine")
    second = '{ static int offers; return offers++ == 1 ? nullptr : "not this one"; }'
    path.write_text(path.read_text().replace("{ return nullptr; }", second))
    Path("extra.cc").write_text("int user = 1;\nint Unused() { return user; }\n")
    result = kbench.run(model, profile=True, source="extra.cc", **{**RVV, "kernels": stack})
    assert result.outputs == "match"
    assert [op.kernel for op in result.ops] == [rest, path.name, rest, rest]
    assert "not this one" in result.ops[0].declined and not result.ops[1].declined
    assert [note for note in result.notes if "extra.cc" in note and path.name not in note]


@ON_BOTH
def test_subgraphs_and_variables_are_shared_with_tflm(tmp_path, options):
    main, init, then, otherwise = (GraphBuilder() for _ in range(4))
    kind = (40,), "int8", Quantization((0.5,), (3,))

    def handle(graph, name):
        resource = graph.tensor((), "resource")
        graph.add("VAR_HANDLE", [], [resource], container="", shared_name=name)
        return resource

    start = init.constant(np.arange(40, dtype=np.int8), kind[2])
    init.add("ASSIGN_VARIABLE", [handle(init, "set"), start], [])
    main.add("CALL_ONCE", [], [], init_subgraph_index=1)
    step, outputs = main.input((40,), "int8", kind[2]), []
    for name, choice in ("set", True), ("unset", False):
        resource, old, new = handle(main, name), main.tensor(*kind), main.tensor(*kind)
        main.add("READ_VARIABLE", [resource], [old])
        given = [main.constant(np.array([choice])), old, step]
        main.add("IF", given, [new], then_subgraph_index=2, else_subgraph_index=3)
        main.add("ASSIGN_VARIABLE", [resource, new], [])
        outputs.append(new)
    graphs = [main.finish(outputs), init.finish([])]
    for graph, name in (then, "ADD"), (otherwise, "MUL"):
        a, b, c = graph.input(*kind), graph.input(*kind), graph.tensor(*kind)
        graph.add(name, [a, b], [c], fused_activation_function=0)
        graphs.append(graph.finish([c]))
    steps = [np.arange(40, dtype=np.int8) % 7]
    result = assert_matches_oracle(graphs, tmp_path, steps, warmup=3, **options)
    kernels = {(op.op, op.kernel) for top in result.ops for _, op in top.walk()}
    assert kernels == {
        *((name, "tflm") for name in ("CALL_ONCE", "VAR_HANDLE", "IF")),
        *((n, options["kernels"]) for n in ("READ_VARIABLE", "ASSIGN_VARIABLE", "ADD", "MUL")),
    }


def test_an_operator_that_an_offline_plan_runs_in_place_is_left_to_tflm():
    graph, unit = GraphBuilder(), Quantization((0.1,), (0,))
    values = [graph.input((64,), "int8", unit), *(graph.tensor((64,), "int8", unit) for _ in "ab")]
    for source, result in pairwise(values):
        graph.add("ADD", [source, source], [result], fused_activation_function=0)
    Path("planned.tflite").write_bytes(with_plan([graph.finish(values[-1:])], [0, 0, 64]))
    result = kbench.run("planned.tflite", profile=True, **RVV)
    assert (result.outputs, [op.kernel for op in result.ops]) == ("match", ["tflm", "rvv"])


def test_packed_weights_stay_in_fast_memory_where_the_model_has_no_room_beside_them():
    result = kbench.run("soundstream", iterations=1, **RVV)
    fastest, other, *_ = (use.sections[".weights"] for use in result.memory if use.name != "extmem")
    assert result.outputs == "match" and fastest >= result.repacking.packed and other


@pytest.mark.parametrize("options", [{"only": "1"}, {"weights_in": "dtcm,extmem"}])
def test_one_operator_alone_and_spread_weights(options):
    model = save_model([dense_graph()], Path("dense.tflite"))
    result = kbench.run(model, profile=True, **options, **RVV)
    assert result.outputs == "match" and {op.kernel for op in result.ops} == {"rvv"}
