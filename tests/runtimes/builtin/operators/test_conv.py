import math

import pytest

from support.weighted_cases import USUAL_TYPES, VALID, Cases, declared_bias, quantized, refusal

TENSORS = {
    "input": ((1, 5, 5, 4), "int16"),
    "weights": ((4, 3, 3, 4), "int8"),
    "bias": ((4,), "int64"),
    "output": ((1, 3, 3, 4), "int16"),
}
OPTIONS = {"padding": VALID, "stride_h": 1, "stride_w": 1}
FLOAT = {"dtype": "float32"}


@pytest.mark.slow
def test_random_convolutions_match_the_oracle(tmp_path):
    cases = Cases(1)
    for dtype, bias_type in [*USUAL_TYPES, ("int16", "int32")] * 16:
        image, size, steps, options = cases.window(dilated=True)
        batch, groups, depth = cases.between(1, 2), cases.between(1, 3), cases.between(1, 5)
        channels = groups * cases.between(1, 3)
        data = cases.input((batch, *image, groups * depth), dtype)
        weights = cases.weights(data, (channels, *size, depth), math.prod(size) * depth)
        inputs = [data, weights, *cases.bias(data, weights, channels, bias_type)]
        output = cases.output((batch, *steps, channels), dtype)
        cases.graph.add("CONV_2D", inputs, [output], **options, **declared_bias(bias_type))
    cases.assert_match_oracle(tmp_path)


@pytest.mark.slow
def test_random_depthwise_convolutions_match_the_oracle(tmp_path):
    cases = Cases(2)
    for dtype, bias_type in USUAL_TYPES * 16:
        image, size, steps, options = cases.window(dilated=True)
        batch, depth, copies = cases.between(1, 2), cases.between(1, 5), cases.between(1, 3)
        data = cases.input((batch, *image, depth), dtype)
        weights = cases.weights(data, (1, *size, depth * copies), math.prod(size), axis=3)
        inputs = [data, weights, *cases.bias(data, weights, depth * copies, bias_type)]
        output = cases.output((batch, *steps, depth * copies), dtype)
        cases.graph.add("DEPTHWISE_CONV_2D", inputs, [output], depth_multiplier=copies, **options)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"input": {"dtype": "uint8"}}, "with uint8 input"),
        ({"output": {"dtype": "int8"}}, "with int8 output for int16 input"),
        ({"weights": {"dtype": "int4"}}, "with int4 weights"),
        ({"input": FLOAT, "output": FLOAT}, "with float32 input and int8 weights (a hybrid model)"),
        ({"bias": FLOAT}, "with float32 bias for int16 input"),
        ({"bias": {"shape": (3,)}}, "with 3 biases for 4 channels"),
        ({"input": {"shape": (5, 5, 4)}}, "with input of rank 3"),
        ({"weights": {"shape": (4, 3, 3, 0)}}, "with empty weights"),
        ({"weights": {"shape": (4, 3, 3, 8)}}, "with channels that do not form equal groups"),
        ({"weights": {"shape": (3, 3, 3, 2)}}, "with channels that do not form equal groups"),
        ({"output": {"shape": (2, 3, 3, 4)}}, "with output of shape 2x3x3x4 where 1x3x3x4 is due"),
        ({"stride_w": 0}, "with a stride of 0"),
        ({"dilation_h_factor": -1}, "with a dilation of -1"),
        ({"dilation_w_factor": 3}, "with a window larger than the image"),
        ({"padding": 2}, "with padding of kind 2"),
        ({"fused_activation_function": 6}, "with fused activation 6"),
        ({"weights": quantized((1.0, 1.0))}, "with 2 scales for 4 channels"),
        ({"weights": quantized((1.0,) * 4, axis=1)}, "with weights quantised along axis 1"),
        ({"weights": quantized((128.0,))}, "with scales that are too far apart"),
        ({"weights": {"quantization": None}}, "with an int8 tensor that has no scale"),
    ],
)
def test_refuses_a_wrong_convolution(changes, reason):
    assert refusal("CONV_2D", TENSORS, OPTIONS, changes) == reason


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"bias": {"dtype": "int32"}}, "with int32 bias for int16 input"),
        ({"depth_multiplier": 0}, "with a depth multiplier of 0"),
        ({"depth_multiplier": 2}, "with weights of shape 1x3x3x4 where 1x3x3x8 is due"),
    ],
)
def test_refuses_a_wrong_depthwise_convolution(changes, reason):
    tensors = TENSORS | {"weights": ((1, 3, 3, 4), "int8")}
    options = OPTIONS | {"depth_multiplier": 1}
    assert refusal("DEPTHWISE_CONV_2D", tensors, options, changes) == reason
