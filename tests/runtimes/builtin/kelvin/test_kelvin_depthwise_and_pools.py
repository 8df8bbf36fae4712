"""Kelvin's depthwise convolution, pools and mean, against Google's interpreter."""

import math

import numpy as np
import pytest

from kbench.model.graph import Quantization
from support import assert_matches_oracle, errata_of
from support.weighted_cases import SAME, VALID, Cases

pytestmark = pytest.mark.slow

TYPES = ["int8", "int16"]
DEPTHS = [1, 2, 3, 5, 8, 11, 16, 17, 24, 32, 33, 48, 64, 70, 130]


class KelvinCases(Cases):
    def depthwise(self, data, size, steps, copies, options, output_units=None):
        channels, terms = data.shape[3] * copies, math.prod(size)
        values = self.random.randint(-127, 128, (1, *size, channels), "int8")
        scales = self.random.uniform(0.5, 1.2, channels) / (74 * math.sqrt(terms))
        units = Quantization(tuple(np.float32(scales).tolist()), (0,) * channels, 3)
        weights = self.graph.constant(values, units)
        bias = self.bias(data, weights, channels, "int32" if data.dtype == "int8" else "int64")
        output = self.output((data.shape[0], *steps, channels), data.dtype, output_units)
        inputs = [data, weights, *bias]
        self.graph.add("DEPTHWISE_CONV_2D", inputs, [output], depth_multiplier=copies, **options)

    def pool(self, kind, data, size, steps, options):
        shape = (data.shape[0], *steps, data.shape[3])
        output = self.output(shape, data.dtype, data.quantization)
        self.graph.add(
            kind, [data], [output], filter_height=size[0], filter_width=size[1], **options
        )

    def mean(self, data, axes, units, kind="MEAN"):
        keep_dims, unique = self.chance(0.5), tuple({axis % len(data.shape) for axis in axes})
        shape = np.zeros(data.shape).sum(unique, keepdims=keep_dims).shape
        inputs = [data, self.graph.constant(np.array(axes, "int32"))]
        self.graph.add(kind, inputs, [self.output(shape, data.dtype, units)], keep_dims=keep_dims)

    def assert_match_on_kelvin(self, folder):
        graph = self.graph.finish(self._outputs)
        options = {"target": "kelvin-timed", "kernels": "kelvin", "iterations": 1, "warmup": 0}
        result = assert_matches_oracle([graph], folder, self._values, **options)
        assert result.fast_operators == len(result.ops), result.fallbacks
        assert errata_of(result) == []


def plain_window(image, stride, padding=SAME):
    steps = [-(-extent // stride) for extent in image]
    return steps, {"padding": padding, "stride_h": stride, "stride_w": stride}


def test_depthwise(tmp_path):
    cases = KelvinCases(1)
    for dtype in TYPES:
        for depth in DEPTHS * 3:
            image, size, steps, options = cases.window(dilated=True)
            copies = cases.between(2, 9) if depth < 20 and cases.chance(0.4) else 1
            data = cases.input((cases.between(1, 2), *image, depth), dtype)
            cases.depthwise(data, size, steps, copies, options)
        for image, depth, size, stride in [
            ((48, 47), 8, (3, 3), 1),
            ((37, 45), 16, (3, 3), 2),
            ((30, 41), 3, (2, 5), 3),
            ((25, 5), 72, (3, 3), 1),
            ((21, 19), 40, (5, 5), 1),
            ((20, 22), 4, (10, 8), 2),
            ((2, 401), 20, (3, 3), 1),  # these two take several strips
            ((3, 903), 3, (4, 5), 2),
        ]:
            steps, options = plain_window(image, stride)
            cases.depthwise(cases.input((2, *image, depth), dtype), size, steps, 1, options)
        # From factors that leave nothing, through those that need no shift, to those above 1.
        for reach in (3000, 0.05, 0.02, 0.01, 0.001):
            steps, options = plain_window((4, 4), 1)
            data, units = cases.input((1, 4, 4, 40), dtype), cases.units(dtype, reach)
            cases.depthwise(data, (1, 1), steps, 1, options, units)
    cases.assert_match_on_kelvin(tmp_path)


def test_pools_and_means(tmp_path):
    cases = KelvinCases(2)
    for dtype in TYPES:
        for kind in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
            for depth in DEPTHS:
                image, size, steps, options = cases.window()
                data = cases.input((cases.between(1, 2), *image, depth), dtype)
                cases.pool(kind, data, size, steps, options)
            lowest = np.full((1, 25, 9, 40), np.iinfo(dtype).min, dtype)
            for data in (cases.input(lowest.shape, dtype), cases.feed(lowest, cases.units(dtype))):
                cases.pool(kind, data, (25, 9), (1, 1), plain_window((), 1, VALID)[1])
        for depth in DEPTHS * 2:
            rank = cases.between(1, 5)
            data = cases.input([*(cases.between(1, 4) for _ in range(rank - 1)), depth], dtype)
            axes = [cases.between(-rank, rank - 1) for _ in range(cases.between(1, 3))]
            reach = 0.2 if cases.chance(0.2) else 1.5
            cases.mean(
                data, axes, data.quantization if cases.chance(0.3) else cases.units(dtype, reach)
            )
        for axes in ([0, 2, 4], [1, 3]):
            cases.mean(cases.input((2, 3, 4, 3, 5), dtype), axes, cases.units(dtype, 1))
            cases.mean(cases.input((2, 3, 4, 3, 37), dtype), axes, cases.units(dtype, 30), "SUM")
    cases.assert_match_on_kelvin(tmp_path)
