import numpy as np
import pytest

from support.weighted_cases import USUAL_TYPES, VALID, Cases, refusal


@pytest.mark.slow
def test_random_transposed_convolutions_match_the_oracle(tmp_path):
    cases = Cases(3)
    for dtype, bias_type in [*USUAL_TYPES, ("int16", "int16")] * 12:
        image, size, steps, options = cases.window()
        batch, depth, channels = cases.between(1, 2), cases.between(1, 5), cases.between(1, 4)
        data = cases.input((batch, *steps, depth), dtype)
        weights = cases.weights(data, (channels, *size, depth), max(size) * depth)
        output = cases.output((batch, *image, channels), dtype)
        # A shape that arrives at run time is ignored, so zeros serve.
        if cases.chance(0.3):
            shape = cases.feed(np.zeros(4, "int32"), None)
        else:
            shape = cases.graph.constant(np.array(output.shape, "int32"))
        inputs = [shape, weights, data, *cases.bias(data, weights, channels, bias_type)]
        cases.graph.add("TRANSPOSE_CONV", inputs, [output], **options)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"bias": {"dtype": "int32"}}, "with int32 bias for int16 input"),
        ({"output": {"shape": (8, 2)}}, "with output of rank 2"),
        ({"weights": {"shape": (5, 1, 4, 6)}}, "with output of shape 1x1x8x2 where 1x1x8x5 is due"),
        ({"weights": {"shape": (2, 1, 4, 7)}}, "with input of shape 1x1x3x6 where 1x1x3x7 is due"),
        ({"input": {"shape": (3, 6)}}, "with input of rank 2"),
    ],
)
def test_refuses_a_wrong_transposed_convolution(changes, reason):
    tensors = {
        "shape": ((4,), "int32"),
        "weights": ((2, 1, 4, 6), "int8"),
        "input": ((1, 1, 3, 6), "int16"),
        "bias": ((2,), "int64"),
        "output": ((1, 1, 8, 2), "int16"),
    }
    options = {"padding": VALID, "stride_h": 1, "stride_w": 2}
    assert refusal("TRANSPOSE_CONV", tensors, options, changes) == reason
