import numpy as np
import pytest

from kbench.model.graph import Quantization
from support.movement_cases import ACTIVATION_TYPES, Cases


@pytest.mark.slow
def test_random_concatenations_match_the_oracle(tmp_path):
    cases = Cases(3)
    for dtype in [*ACTIVATION_TYPES, "int32", "int64", "bool"] * 5:
        shape = np.array(cases.shape(1, 6, longest=3))
        axis = cases.axis(len(shape))
        inputs = []
        for shape[axis] in cases.shape(1, 10):
            inputs.append(cases.input(shape, dtype))
        shape[axis] = sum(part.shape[axis] for part in inputs)
        cases.add("CONCATENATION", inputs, [cases.output(shape, dtype)], axis=axis)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("shapes", "options", "reason"),
    [
        ([], {}, "with 0 inputs"),
        ([[1, 3]] * 11, {}, "with 11 inputs"),
        ([[1, 3], [2, 3]], {}, "with inputs that add up to 3 where 4 is due"),
        ([[2, 3], [2, 2]], {}, "with input of shape 2x2 where 2x3 is due"),
        ([[2, 3], [6]], {"axis": 0}, "with tensors of different ranks"),
        ([[4, 3]], {"axis": -3}, "with axis -3 of 2 dimensions"),
        ([[4, 3]], {"fused_activation_function": 1}, "with a fused activation"),
    ],
)
def test_refuses_inputs_that_do_not_make_the_output(shapes, options, reason):
    cases = Cases()
    inputs = [cases.input(shape) for shape in shapes]
    cases.add("CONCATENATION", inputs, [cases.output([4, 3])], **options)
    assert cases.refusal() == reason


@pytest.mark.parametrize(
    ("dtype", "reason"),
    [
        ("int8", "with inputs quantised unlike its output"),
        ("int16", "with an int16 zero point"),
        ("uint8", "with uint8 input"),
    ],
)
def test_refuses_to_requantise(dtype, reason):
    cases = Cases()
    data = cases.input([2], dtype, Quantization((0.5,), (1,)))
    cases.add("CONCATENATION", [data], [cases.output([2], dtype)])
    assert cases.refusal() == reason
