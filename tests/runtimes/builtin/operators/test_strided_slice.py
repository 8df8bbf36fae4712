import numpy as np
import pytest

from support.movement_cases import ACTIVATION_TYPES, Cases

MASKS = ("begin_mask", "end_mask", "shrink_axis_mask")


def add_slice(cases, data, bounds, shape, **options):
    """`bounds` holds a begin, an end and a stride for each axis."""
    inputs = [data, *map(cases.integers, np.transpose(bounds))]
    cases.add("STRIDED_SLICE", inputs, [cases.output(shape, data.dtype)], **options)


def random_axis(random, length):
    """Bounds that may lie outside the axis, a bit for each mask, and how many they select."""
    while True:
        begin, end = random.randint(-length - 2, length + 3, 2)
        stride = random.choice([1, 1, 1, 2, 3, -1, -2, 9, -9])
        from_start, to_end, shrink = bits = random.rand(3) < 0.25
        taken = np.empty(length)[None if from_start else begin : None if to_end else end : stride]
        if taken.size and not (shrink and stride != 1):
            return (begin, end, stride), bits, None if shrink else taken.size


@pytest.mark.slow
def test_random_slices_match_the_oracle(tmp_path):
    cases = Cases(5)
    for dtype in [*ACTIVATION_TYPES, "int32", "bool"] * 20:
        shape = cases.shape(1, 4, longest=6)
        bounds, bits, counts = zip(*(random_axis(cases.random, n) for n in shape), strict=True)
        masks = dict(zip(MASKS, (2 ** np.arange(len(shape)) @ bits).tolist(), strict=True))
        add_slice(cases, cases.input(shape, dtype), bounds, list(filter(None, counts)), **masks)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("bounds", "shape", "options", "reason"),
    [
        ([(0, 4, 0)], [4], {}, "with a stride of 0"),
        ([(0, 4, 2)], [4], {}, "with output of shape 4 where 2 is due"),
        ([(0, 4, 1)], [1, 4], {"new_axis_mask": 1}, "with output of shape 1x4 where 4 is due"),
        ([(0, 4, 1)], [1, 1, 1, 1, 4], {}, "with more than 4 dimensions"),
        ([(4, 5, 1)], [], {"shrink_axis_mask": 1}, "with index 4 on an axis of length 4"),
        (
            [(2, 1, -1)],
            [],
            {"shrink_axis_mask": 1},
            "with a negative stride on an axis that it removes",
        ),
    ],
)
def test_refuses_bounds_that_do_not_make_the_output(bounds, shape, options, reason):
    cases = Cases()
    add_slice(cases, cases.input([4]), bounds, shape, **options)
    assert cases.refusal() == reason


def test_refuses_too_few_bounds():
    cases = Cases()
    add_slice(cases, cases.input([4, 2]), [(0, 4, 1)], [4, 2])
    assert cases.refusal() == "with begin of shape 1 where 2 is due"
