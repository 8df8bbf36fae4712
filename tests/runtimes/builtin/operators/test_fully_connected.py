import math

import numpy as np
import pytest

from kbench.model.graph import Quantization
from support.weighted_cases import USUAL_TYPES, Cases, declared_bias, quantized, refusal


@pytest.mark.slow
def test_random_layers_match_the_oracle(tmp_path):
    cases = Cases(4)
    for dtype, bias_type in [*USUAL_TYPES, ("int16", "int32")] * 20:
        rows = [cases.between(1, 3) for _ in range(cases.between(1, 3))]
        depth, units, keep = cases.between(1, 40), cases.between(1, 12), cases.chance(0.5)
        data = cases.input((*rows, depth), dtype)
        zero_point = cases.between(-20, 20) if cases.chance(0.3) else 0
        weights = cases.weights(data, (units, depth), depth, zero_point=zero_point)
        bias = cases.bias(data, weights, units, bias_type) or [None]
        output = cases.output((*rows, units) if keep else (math.prod(rows), units), dtype)
        options = {"keep_num_dims": keep, **cases.activation(), **declared_bias(bias_type)}
        cases.graph.add("FULLY_CONNECTED", [data, weights, *bias], [output], **options)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.slow
def test_a_single_weight_scale_is_exact_to_its_last_bit(tmp_path):
    """A factor that is off by 2^-24 shows in about one int16 result of 5,000."""
    cases = Cases(5)
    for _ in range(4):
        data, output = cases.input((200, 2), "int16"), cases.output((200, 100), "int16")
        units = Quantization((float(np.float32(cases.random.uniform(0.006, 0.008))),), (0,))
        weights = cases.graph.constant(cases.random.randint(-127, 128, (100, 2), "int8"), units)
        bias = cases.bias(data, weights, 100, "int32") or [None]
        cases.graph.add(
            "FULLY_CONNECTED", [data, weights, *bias], [output], **declared_bias("int32")
        )
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"weights_format": 1}, "with shuffled weights"),
        ({"weights": {"shape": (2, 3, 8)}}, "with weights that are not a matrix"),
        ({"input": {"shape": (2, 7)}}, "with shapes that do not fit together"),
        ({"output": {"shape": (3, 2)}}, "with shapes that do not fit together"),
        ({"bias": {"shape": (2,)}}, "with 2 biases for 3 channels"),
        ({"bias": {"dtype": "int64"}}, "with int64 bias for int8 input"),
        (
            {"bias": quantized((2.0,))},
            "with a bias whose scale is not the input's times the weights'",
        ),
        ({"input": quantized(zero_point=128)}, "with an int8 zero point of 128"),
    ],
)
def test_refuses_a_wrong_layer(changes, reason):
    tensors = {
        "input": ((2, 8), "int8"),
        "weights": ((3, 8), "int8"),
        "bias": ((3,), "int32"),
        "output": ((2, 3), "int8"),
    }
    assert refusal("FULLY_CONNECTED", tensors, {}, changes) == reason
