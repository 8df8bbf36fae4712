"""Layers that the specification rules out, and to which TFLM gives a definite answer."""

import numpy as np
import pytest

from kbench.model.graph import Quantization
from support.packed_cases import add_layer
from support.sequence_cases import SUM_TYPES, one_scale
from support.weighted_cases import Cases

# The shape of the weights for 4 channels in and out, and the axis of the output's.
LAYERS = [
    ("CONV_2D", (4, 3, 3, 4), 0),
    ("DEPTHWISE_CONV_2D", (1, 3, 3, 4), 3),
    ("FULLY_CONNECTED", (4, 4), 0),
    ("FULLY_CONNECTED", (1, 1, 4, 4), 2),
    ("TRANSPOSE_CONV", (4, 3, 3, 4), 0),
]


def odd_layers():
    """Scales of 0, zero points that are ignored, and activations that are left out."""
    cases = Cases(6)
    for dtype in ("int8", "int16"):
        for kind, shape, axis in LAYERS:
            for scales, code in (((0.002, 0.0, 0.001, 0.003), 1), ((0.002,), 4), ((0.0,), 5)):
                limits, step = np.iinfo(dtype), 2 / np.iinfo(dtype).max
                values = cases.random.randint(limits.min, limits.max, (1, 3, 4, 4), dtype)
                data = cases.feed(values, one_scale(step, 9))
                units = Quantization(scales, (5,) * len(scales), axis)
                weights = cases.graph.constant(
                    cases.random.randint(-127, 128, shape, "int8"), units
                )
                bias_units = Quantization(tuple(step * s for s in scales), (0,) * len(scales))
                biases = cases.random.randint(-2000, 2000, 4).astype(SUM_TYPES[dtype])
                bias = cases.graph.constant(biases, bias_units)
                options = {"units": one_scale(2 * step, -7), "fused_activation_function": code}
                add_layer(cases, kind, data, weights, bias, **options)
    return cases


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kernels", "target"), [("reference", "iss"), ("rvv", "coralnpu"), ("kelvin", "kelvin-timed")]
)
def test_odd_layers_match_the_oracle(tmp_path, kernels, target):
    odd_layers().run(tmp_path, kernels=kernels, target=target)


def test_macs_match_a_count_by_hand():
    counts = [op.macs for op in odd_layers().subgraphs()[0].operators[:15:3]]
    assert counts == [12 * 4 * 9 * 4, 12 * 4 * 9, 12 * 4 * 4, 12 * 4 * 4, 12 * 4 * 9 * 4]
