import itertools

import pytest

from support.weighted_cases import ACTIVATION_TYPES, VALID, Cases, quantized, refusal


@pytest.mark.parametrize("kind", ["AVERAGE_POOL_2D", "MAX_POOL_2D"])
@pytest.mark.slow
def test_random_pools_match_the_oracle(kind, tmp_path):
    cases = Cases(5)
    for dtype in ACTIVATION_TYPES * 14:
        image, (height, width), steps, options = cases.window()
        batch, depth = cases.between(1, 2), cases.between(1, 5)
        data = cases.input((batch, *image, depth), dtype)
        output = cases.output((batch, *steps, depth), dtype, data.quantization)
        cases.graph.add(kind, [data], [output], filter_height=height, filter_width=width, **options)
    # More channels than lanes, long rows, and counts on both sides of each change of method.
    for dtype, (height, width, depth) in itertools.product(
        ("int8", "int16"), [(2, 2, 70), (1, 3, 3), (13, 14, 9), (16, 17, 2), (50, 60, 1)]
    ):
        data = cases.input((1, height, width + 40, depth), dtype)
        output = cases.output((1, 1, 21, depth), dtype, data.quantization)
        window = {"filter_height": height, "filter_width": width, "stride_h": 1, "stride_w": 2}
        cases.graph.add(kind, [data], [output], padding=VALID, **window)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"input": {"dtype": "int32"}}, "with int32 input"),
        ({"filter_width": 0}, "with a window of 0 elements"),
        ({"filter_height": 5}, "with a window larger than the image"),
        ({"stride_w": 1}, "with output of shape 1x2x2x3 where 1x2x3x3 is due"),
        ({"output": quantized((2.0,))}, "with input and output quantised differently"),
        ({"output": quantized(zero_point=1)}, "with input and output quantised differently"),
    ],
)
def test_refuses_a_wrong_pool(changes, reason):
    tensors = {"input": ((1, 4, 4, 3), "int8"), "output": ((1, 2, 2, 3), "int8")}
    options = dict.fromkeys(["stride_h", "stride_w", "filter_height", "filter_width"], 2)
    assert refusal("MAX_POOL_2D", tensors, options | {"padding": VALID}, changes) == reason
