import pytest

from support.movement_cases import ACTIVATION_TYPES, Cases


@pytest.mark.slow
def test_random_transposes_match_the_oracle(tmp_path):
    cases = Cases(6)
    for dtype in ACTIVATION_TYPES * 10:
        shape = cases.shape(1, 5)
        order = cases.random.permutation(len(shape))
        output = cases.output([shape[axis] for axis in order], dtype)
        cases.add("TRANSPOSE", [cases.input(shape, dtype), cases.integers(order)], [output])
    for dtype in ACTIVATION_TYPES:  # more than a group of lanes, as elements and as runs
        for shape in (2, 150, 1), (140, 2, 3), (3, 2, 20), (2, 3, 50), (2, 2, 300):
            output = cases.output([shape[axis] for axis in (1, 0, 2)], dtype)
            cases.add("TRANSPOSE", [cases.input(shape, dtype), cases.integers([1, 0, 2])], [output])
    cases.assert_match_oracle(tmp_path, vlens=(128, 256))


@pytest.mark.parametrize(
    ("shape", "order", "reason"),
    [
        ([2, 2], [0, 0], "with [0, 0] for a permutation"),
        ([2, 2], [-1, 0], "with [-1, 0] for a permutation"),
        ([2, 2], [0], "with permutation of shape 1 where 2 is due"),
        ([2, 3], [1, 0], "with output of shape 2x3 where 3x2 is due"),
        ([], [], "with a scalar input"),
        ([1] * 6, range(6), "with more than 5 dimensions"),
    ],
)
def test_refuses_a_wrong_permutation(shape, order, reason):
    cases = Cases()
    cases.add("TRANSPOSE", [cases.input(shape), cases.integers(order)], [cases.output(shape)])
    assert cases.refusal() == reason
