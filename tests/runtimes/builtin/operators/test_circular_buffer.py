import pytest

import kbench
from kbench.model.graph import Model, Quantization
from kbench.model.strides import calls_per_inference
from support import assert_matches_oracle, save_model
from support.signal_cases import SignalCases

FRAME = (1, 1, 2, 3)


@pytest.mark.slow
@pytest.mark.parametrize("warmup", [0, 1])
def test_only_calls_that_reach_the_end_are_measured(tmp_path, warmup):
    made = SignalCases()
    made.circular_buffer(made.data(FRAME, "int8"), 20, cycles_max=3)
    made.circular_buffer(made.data(FRAME, "int8"), 13)
    made.circular_buffer(made.data(FRAME, "int8"), 9)
    unit = Quantization((0.5,), (-7,))
    made.outputs.append(made.graph.variable((1, 8, 2, 3), "int8", unit))
    made.graph.add("CIRCULAR_BUFFER", [made.data(FRAME, "int8")], made.outputs[-1:], cycles_max=1)
    result = assert_matches_oracle(made.finish(), tmp_path, made.inputs, warmup=warmup, repeat=2)
    assert len(result.ops) == 4
    assert all(len(op.samples) == 2 for op in result.ops)
    [note] = [note for note in result.notes if "CIRCULAR_BUFFER" in note]
    assert "1 call of the model in 6" in note
    assert "after operator 0 or 2" in note


@pytest.mark.parametrize(("last", "calls"), [((1, 1, 2, 96), 2**4), ((1, 1, 2, 95), 2**5)])
def test_strides_that_are_not_stated_are_guessed_as_tflm_does(last, calls):
    made = SignalCases()
    for shape in [FRAME] * 4 + [last]:
        made.circular_buffer(made.data(shape, "int8"), 3)
    assert calls_per_inference(Model("", tuple(made.finish()), b"")) == calls


def test_a_stride_that_would_take_for_ever_is_refused(tmp_path):
    made = SignalCases()
    made.circular_buffer(made.data(FRAME, "int8"), 3, cycles_max=2**30)
    with pytest.raises(kbench.InputError, match="more than 1,024 times"):
        kbench.build(save_model(made.finish(), tmp_path / "model.tflite"))
