"""A model with several entry points."""

import numpy as np
import pytest

import kbench
from kbench.model.source import find_model
from kbench.model.writer import GraphBuilder, write_model
from support import dense_graph


def unary(kind):
    graph = GraphBuilder()
    x, y = graph.input((4,), "float32"), graph.tensor((4,), "float32")
    graph.add(kind, [x], [y])
    return graph.finish([y])


def branching(then, otherwise):
    graph = GraphBuilder()
    x, y = graph.input((4,), "float32"), graph.tensor((4,), "float32")
    choice = graph.constant(np.array([True]))
    graph.add("IF", [choice, x], [y], then_subgraph_index=then, else_subgraph_index=otherwise)
    return graph.finish([y])


@pytest.fixture
def model():
    graphs = [dense_graph(1), unary("UNIQUE"), branching(4, 3), unary("TANH"), unary("RELU")]
    return write_model(graphs, {"train": 1, "serve": 0, "branch": 2})


def types(model):
    return [[op.type for op in graph.operators] for graph in model.subgraphs]


def test_only_what_the_signature_calls_is_kept(model):
    first, branch = find_model(model).read(), find_model(model).read("branch")
    assert (first.signature, types(first)) == ("serve", [["FULLY_CONNECTED", "SOFTMAX"]])
    assert types(branch) == [["IF"], ["TANH"], ["RELU"]]
    assert branch.main.operators[0].callees == (2, 1)


def test_a_model_with_one_signature_keeps_its_bytes():
    data = write_model([dense_graph(1)], {"serving_default": 0})
    assert find_model(data).read("serving_default").data == data


def test_an_unknown_signature_is_refused_with_the_choices(model):
    with pytest.raises(kbench.InputError, match="no signature 'x'; choose from train, serve, br"):
        find_model(model).read("x")
    with pytest.raises(kbench.InputError, match="it has none"):
        find_model("kws").read("x")


@pytest.mark.slow
def test_the_result_says_which_was_measured(model):
    result = kbench.run(model, profile=True, signature="branch")
    assert (result.outputs, result.model.signature) == ("match", "branch")
    assert [op.op for op in result.ops[0].children] == ["RELU"]
    assert any("branch was measured" in note and "train, serve" in note for note in result.notes)
    assert any("whole file, since it has no UNIQUE" in note for note in result.notes)
    assert kbench.parse(result.log, model, signature="branch").model == result.model
