import itertools

import pytest

from support.movement_cases import ACTIVATION_TYPES, Cases


def add_resize(cases, data, size, shape, **options):
    inputs, output = [data, cases.integers(size)], cases.output(shape, data.dtype)
    cases.add("RESIZE_NEAREST_NEIGHBOR", inputs, [output], **options)


@pytest.mark.slow
def test_random_resizes_match_the_oracle(tmp_path):
    cases = Cases(8)
    flags = (False, True)
    for dtype, corners, centers in itertools.product(ACTIVATION_TYPES * 5, flags, flags):
        batches, channels = cases.shape(2, 2, longest=3)
        before, after = cases.shape(2, 2, longest=12), cases.shape(2, 2, longest=20)
        data = cases.input([batches, *before, channels], dtype)
        shape = [batches, *after, channels]
        add_resize(cases, data, after, shape, align_corners=corners, half_pixel_centers=centers)
    for size in [8, 12], [2, 3], [8, 2], [5, 7]:  # whole ratios, and wide pixels
        for channels in 1, 40:
            add_resize(cases, cases.input([2, 4, 6, channels]), size, [2, *size, channels])
        inputs = [cases.input([1, 4, 6, 70]), cases.integers(size)]
        cases.add(
            "RESIZE_BILINEAR", inputs, [cases.output([1, *size, 70])], half_pixel_centers=True
        )
    cases.assert_match_oracle(tmp_path, vlens=(128, 256))


@pytest.mark.parametrize(
    ("shape", "size", "reason"),
    [
        ([2, 2, 1], [4, 4], "with an input of 3 dimensions"),
        ([1, 0, 2, 1], [4, 4], "with an empty image"),
        ([1, 2, 2, 1], [4], "with size of shape 1 where 2 is due"),
        ([1, 2, 2, 1], [4, 5], "with output of shape 1x4x4x1 where 1x4x5x1 is due"),
    ],
)
def test_refuses_a_size_that_does_not_make_the_output(shape, size, reason):
    cases = Cases()
    add_resize(cases, cases.input(shape), size, [1, 4, 4, 1])
    assert cases.refusal() == reason
