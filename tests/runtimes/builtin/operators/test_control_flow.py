import numpy as np
import pytest

import kbench
from kbench.model.graph import Model
from kbench.model.writer import GraphBuilder
from kbench.result.type_totals import totals_by_type
from kbench.runtimes.builtin.program import prepare
from support import assert_matches_oracle, save_model

STEPS = 3


def integers(graph, values):
    return graph.constant(np.array(values, np.int32))


def looked_up(graph, table, index):
    """Counting and testing by table needs no arithmetic."""
    found = graph.tensor([1], table.dtype.name)
    graph.add("SLICE", [graph.constant(table), index, integers(graph, [1])], [found])
    return found


def loop(goes_on, branch_width=4):
    """Each turn takes a row of the input by its counter, and an IF adds it or multiplies by it."""
    main, condition, body, adding, multiplying = (GraphBuilder() for _ in range(5))
    kinds = ([1], "int32"), ([STEPS, 4], "float32"), ([1, 4], "float32")
    starts = [integers(main, [0]), *(main.input(*kind) for kind in kinds[1:])]
    ends = [main.tensor(*kind) for kind in kinds]
    main.add("WHILE", starts, ends, cond_subgraph_index=1, body_subgraph_index=2)
    turn, _, _ = (condition.input(*kind) for kind in kinds)
    going = looked_up(condition, np.array(goes_on), turn)

    counter, rows, state = (body.input(*kind) for kind in kinds)
    row, after = body.tensor(*kinds[2]), body.tensor(*kinds[2])
    body.add("GATHER", [rows, counter], [row], axis=0)
    is_even = looked_up(body, np.arange(STEPS) % 2 == 0, counter)
    body.add("IF", [is_even, state, row], [after], then_subgraph_index=3, else_subgraph_index=4)
    following = looked_up(body, np.arange(1, STEPS + 1, dtype=np.int32) % len(goes_on), counter)

    graphs = [main.finish(ends), condition.finish([going]), body.finish([following, rows, after])]
    for graph, kind in (adding, "ADD"), (multiplying, "MUL"):
        a, b = (graph.input([1, branch_width], "float32") for _ in range(2))
        graph.add(
            kind, [a, b], [c := graph.tensor(a.shape, "float32")], fused_activation_function=0
        )
        graphs.append(graph.finish([c]))
    return graphs


@pytest.mark.slow
def test_a_loop_with_branches_matches_and_nests(tmp_path):
    result = assert_matches_oracle(loop([True] * STEPS + [False]), tmp_path)
    [top] = result.ops
    turn = ["GATHER", "SLICE", "IF", "SLICE", "SLICE"]
    assert [op.op for op in top.children] == ["SLICE", *turn * STEPS]
    assert [op.op for depth, op in top.walk() if depth == 2] == ["ADD", "MUL", "ADD"]
    assert {op.kernel for _, op in top.walk()} == {"reference"}
    totals = totals_by_type(result)
    assert (totals["ADD"].operators, totals["MUL"].operators) == (2, 1)
    assert sum(total.cycles for total in totals.values()) == top.cycles


@pytest.mark.slow
def test_an_endless_loop_is_stopped(tmp_path):
    model = save_model(loop([True] * STEPS), tmp_path / "model.tflite")
    with pytest.raises(kbench.KbenchError, match="WHILE had not ended after 100000 turns"):
        kbench.run(model)


def test_a_value_that_changes_size_is_refused():
    with pytest.raises(kbench.InputError, match="IF with a value that changes its size"):
        prepare(Model("loop", tuple(loop([False], branch_width=5)), b""))


@pytest.mark.slow
def test_a_branch_reaches_a_variable_through_its_handle(tmp_path):
    main, branch = GraphBuilder(), GraphBuilder()
    handle, output = main.tensor((), "resource"), main.tensor([4], "float32")
    main.add("VAR_HANDLE", [], [handle], container="", shared_name="state")
    main.add("ASSIGN_VARIABLE", [handle, main.input([4], "float32")], [])
    inputs = [main.constant(np.array([True])), handle]
    main.add("IF", inputs, [output], then_subgraph_index=1, else_subgraph_index=1)
    value = branch.tensor([4], "float32")
    branch.add("READ_VARIABLE", [branch.input((), "resource")], [value])
    assert_matches_oracle([main.finish([output]), branch.finish([value])], tmp_path)
