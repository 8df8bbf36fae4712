import numpy as np
import pytest

from support.movement_cases import ACTIVATION_TYPES, Cases


@pytest.mark.slow
def test_random_reshapes_match_the_oracle(tmp_path):
    cases = Cases(1)
    for dtype in [*ACTIVATION_TYPES, "uint8", "int32", "int64", "bool"] * 3:
        shape = cases.shape(1, 6, longest=3)
        target = cases.random.permutation([np.prod(shape[:2]), *shape[2:]]).tolist()
        inputs = [cases.input(shape, dtype), cases.integers([-1, *target[1:]])]
        cases.add("RESHAPE", inputs[: cases.random.randint(1, 3)], [cases.output(target, dtype)])
    cases.assert_match_oracle(tmp_path)


@pytest.mark.slow
def test_random_squeezes_and_expansions_match_the_oracle(tmp_path):
    cases = Cases(2)
    for dtype in ACTIVATION_TYPES * 6:
        shape = cases.shape(1, 5, longest=3)
        axis = cases.axis(len(shape) + 1)
        expanded = np.expand_dims(np.empty(shape), axis)
        inputs = [cases.input(shape, dtype), cases.integers(axis)]
        cases.add("EXPAND_DIMS", inputs, [cases.output(expanded.shape, dtype)])
        axes = (axis,) if cases.random.randint(2) else ()
        output = cases.output(expanded.squeeze(axes or None).shape, dtype)
        cases.add("SQUEEZE", [cases.input(expanded.shape, dtype)], [output], squeeze_dims=axes)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("shape", "dtype", "reason"),
    [
        ([7], "int8", "with 6 elements in and 7 out"),
        ([6], "int16", "with int8 input and int16 output"),
        ([-2, -3], "int8", "with a shape unknown until run time"),
        ([1] * 6 + [6], "int8", "with more than 6 dimensions"),
    ],
)
def test_reshape_refuses_a_wrong_output(shape, dtype, reason):
    cases = Cases()
    cases.add("RESHAPE", [cases.input([2, 3])], [cases.output(shape, dtype)])
    assert cases.refusal() == reason


@pytest.mark.parametrize(
    ("axes", "reason"),
    [
        ((1,), "with an axis whose length is not 1"),
        ((3,), "with axis 3 of 3 dimensions"),
        ((0,), "with output of shape 3 where 3x1 is due"),
    ],
)
def test_squeeze_refuses_wrong_axes(axes, reason):
    cases = Cases()
    cases.add("SQUEEZE", [cases.input([1, 3, 1])], [cases.output([3])], squeeze_dims=axes)
    assert cases.refusal() == reason


@pytest.mark.parametrize(
    ("axis", "reason"),
    [
        (lambda cases: cases.integers(1), "with output of shape 1x3 where 3x1 is due"),
        (lambda cases: cases.integers([0, 1]), "with 2 axes"),
        (lambda cases: cases.integers(0, "int64"), "with int64 axis"),
        (lambda cases: cases.input([1], "int32"), "with axis unknown until run time"),
        (lambda cases: cases.graph.tensor([1], "int32", data=b"\0"), "with truncated axis"),
        (lambda cases: None, "without input 1"),
    ],
)
def test_expand_dims_refuses_a_wrong_axis(axis, reason):
    cases = Cases()
    cases.add("EXPAND_DIMS", [cases.input([3]), axis(cases)], [cases.output([1, 3])])
    assert cases.refusal() == reason
