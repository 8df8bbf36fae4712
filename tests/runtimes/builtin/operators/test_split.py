import numpy as np
import pytest

from support.movement_cases import ACTIVATION_TYPES, Cases


def add_split(cases, kind, data, axis, shapes):
    outputs = [cases.output(shape, data.dtype) for shape in shapes]
    if kind == "SPLIT":
        inputs = [cases.integers(axis), data]
    else:
        inputs = [data, cases.integers([shape[axis] for shape in shapes]), cases.integers(axis)]
    cases.add(kind, inputs, outputs, num_splits=len(outputs))


@pytest.mark.slow
def test_random_splits_match_the_oracle(tmp_path):
    cases = Cases(4)
    for dtype in [*ACTIVATION_TYPES, "int32"] * 5:
        uneven = cases.shape(1, 4)
        for kind, lengths in (("SPLIT", uneven[:1] * len(uneven)), ("SPLIT_V", uneven)):
            shape = cases.shape(1, 5, longest=3)
            axis = cases.axis(len(shape))
            shape[axis] = sum(lengths)
            parts = np.split(np.empty(shape), np.cumsum(lengths[:-1], dtype=int), axis)
            add_split(cases, kind, cases.input(shape, dtype), axis, [p.shape for p in parts])
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("kind", "axis", "shapes", "reason"),
    [
        ("SPLIT", 0, [], "with 0 outputs"),
        ("SPLIT", 0, [[1, 3], [3, 3]], "with outputs of unequal shapes"),
        ("SPLIT", 2, [[4, 3]], "with axis 2 of 2 dimensions"),
        ("SPLIT_V", 0, [[2, 3], [3, 3]], "with outputs that add up to 5 where 4 is due"),
        ("SPLIT_V", 0, [[1, 3], [3, 4]], "with output of shape 3x4 where 3x3 is due"),
    ],
)
def test_refuses_outputs_that_do_not_make_the_input(kind, axis, shapes, reason):
    cases = Cases()
    add_split(cases, kind, cases.input([4, 3]), axis, shapes)
    assert cases.refusal() == reason
