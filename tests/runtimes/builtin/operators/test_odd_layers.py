"""Layers that the specification rules out, and to which TFLM gives a definite answer."""

import numpy as np
import pytest

from kbench.model.graph import Quantization
from support.packed_cases import add_layer
from support.sequence_cases import SUM_TYPES, matrix, one_scale
from support.weighted_cases import SAME, Cases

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
    add_misfits(cases)
    return cases


def add_misfits(cases):
    """Outputs of another size than is due, and inputs and biases to spare."""
    for kind, shape, _ in LAYERS:
        for side, biases in ((2, 4), (4, 6), (7, 4)):
            data, weights = cases.input((1, 4, 4, 4), "int8"), matrix(cases, "int8", shape)
            inputs = [data, weights, cases.biases(data, weights, biases, "int32")]
            options = {"padding": SAME, "stride_h": 1, "stride_w": 1}
            if kind == "FULLY_CONNECTED":
                side, options = min(side, 4), {}
            if kind == "DEPTHWISE_CONV_2D":
                options["depth_multiplier"] = 1
            if kind == "TRANSPOSE_CONV":
                inputs[:2] = [cases.graph.constant(np.zeros(4, "int32")), weights, data]
            cases.graph.add(kind, inputs, [cases.output((1, side, side, 4), "int8")], **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kernels", "target"), [("reference", "iss"), ("rvv", "coralnpu"), ("kelvin", "kelvin-timed")]
)
def test_odd_layers_match_the_oracle(tmp_path, kernels, target):
    odd_layers().run(tmp_path, kernels=kernels, target=target)


def test_macs_match_a_count_by_hand():
    counts = [op.macs for op in odd_layers().subgraphs()[0].operators[:15:3]]
    assert counts == [12 * 4 * 9 * 4, 12 * 4 * 9, 12 * 4 * 4, 12 * 4 * 4, 12 * 4 * 9 * 4]
