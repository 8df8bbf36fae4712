"""Inputs with a frame for each inference, and operators with state that run alone."""

import numpy as np
import pytest

import kbench
from kbench.model.writer import GraphBuilder, write_model
from support import rebuild
from support.signal_cases import SignalCases

pytestmark = pytest.mark.slow

FRAMES = np.arange(1, 13, dtype=np.float32).reshape(6, 2)


def running_sum():
    """Adds each input to a variable that starts at 100, and gives the sum."""
    start, graph = GraphBuilder(), GraphBuilder()
    start.add("VAR_HANDLE", [], [handle := start.tensor((), "resource")], shared_name="sum")
    start.add("ASSIGN_VARIABLE", [handle, start.constant(np.full(2, 100, np.float32))], [])
    x, handle = graph.input((2,), "float32"), graph.tensor((), "resource")
    old, new, result = (graph.tensor((2,), "float32") for _ in range(3))
    graph.add("CALL_ONCE", [], [], init_subgraph_index=1)
    graph.add("VAR_HANDLE", [], [handle], shared_name="sum")
    graph.add("READ_VARIABLE", [handle], [old])
    graph.add("ADD", [x, old], [new], fused_activation_function=0)
    graph.add("ASSIGN_VARIABLE", [handle, new], [])
    graph.add("RELU", [new], [result])
    return write_model([graph.finish([result]), start.finish([])])


def last_output(result):
    assert result.outputs == "match", result.outputs_reason
    return list(result.output_values[0].values)


def test_every_frame_is_fed_once_unless_the_inferences_are_given():
    result = kbench.run(running_sum(), input=FRAMES)
    assert (last_output(result), len(result.iterations)) == ([136, 142], 5)
    again = kbench.run(running_sum(), input=FRAMES, iterations=7)
    assert last_output(again) == [140, 148]
    assert any("began again" in note for note in again.notes)


def test_a_wrong_frame_is_caught_though_the_first_and_last_are_right(dense):
    frames = np.random.RandomState(0).uniform(-1, 1, (4, 16))
    image = kbench.build(dense, input=frames)
    assert kbench.run(image).outputs == "match"
    rebuild(image, "benchmark.cc", "calls++ % 4", "(calls++ == 1 ? 0 : calls - 1)")
    assert "an inference before the last" in kbench.run(image).outputs_reason


def test_each_call_of_a_strided_buffer_takes_a_frame_in_the_model_and_alone():
    made = SignalCases()
    made.circular_buffer(made.data((1, 1, 1, 1), "int8"), 4, cycles_max=2)
    model, frames = write_model(made.finish()), np.arange(1, 7)
    assert last_output(kbench.run(model, input=frames)) == [3, 4, 5, 6]
    assert last_output(kbench.run(model, input=frames, only=0)) == [3, 4, 5, 6]


def test_a_variable_that_is_read_alone_holds_what_it_does_in_the_model():
    result = kbench.run(running_sum(), input=FRAMES, only="READ_VARIABLE", profile=True, repeat=5)
    assert last_output(result) == [125, 130]
    assert [op.index for op in result.ops] == [0, 1, 2, 4]
    assert any("ASSIGN_VARIABLE (operator 4)" in note for note in result.notes)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("models/dtln", "UNIDIRECTIONAL_SEQUENCE_LSTM"),
        ("field/audio_front_end", "SignalFilterBankSpectralSubtraction"),
        ("cases/models/while_rnn", "WHILE"),
    ],
)
def test_an_operator_with_state_costs_alone_what_it_does_in_the_model(shared, name, kind):
    model = shared / f"{name}.tflite"
    last = [op for op in kbench.run(model, profile=True, warmup=2).ops if op.op == kind][-1]
    alone = kbench.run(model, profile=True, warmup=2, only=last.index)
    assert alone.outputs == "match", alone.outputs_reason
    assert [(op.index, op.cycles) for op in alone.ops] == [(last.index, last.cycles)]
