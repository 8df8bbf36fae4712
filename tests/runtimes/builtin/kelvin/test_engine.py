"""CONV_2D, FULLY_CONNECTED and TRANSPOSE_CONV on Kelvin's convolution engine."""

import math

import numpy as np
import pytest

from kbench.model.graph import Quantization
from support import assert_matches_oracle, errata_of
from support.packed_cases import add_layer, int4_weights
from support.weighted_cases import SAME, VALID, Cases, declared_bias

pytestmark = pytest.mark.slow

TYPES = [("int8", "int32"), ("int16", "int64"), ("int16", "int32")]


class EngineCases(Cases):
    def feed(self, values, units):
        """Every weight is constant, since no others are repacked."""
        return self.graph.constant(values, units)

    def input(self, shape, dtype):
        limits = np.iinfo(dtype)
        values = self.random.randint(limits.min, limits.max + 1, shape, dtype)
        feed = self.feed if self.chance(0.1) else super().feed
        return feed(values, self.units(dtype, reach=2))

    def some(self, few, many):
        return self.between(1, few if self.chance(0.4) else many)

    def convolution(self, types, window, batch, groups, depth, channels):
        (dtype, bias_type), (image, size, steps, options) = types, window
        data = self.input((batch, *image, groups * depth), dtype)
        weights = self.weights(data, (groups * channels, *size, depth), math.prod(size) * depth)
        inputs = [data, weights, *self.bias(data, weights, groups * channels, bias_type)]
        output = self.output((batch, *steps, groups * channels), dtype)
        self.graph.add("CONV_2D", inputs, [output], **options, **declared_bias(bias_type))

    def transposed(self, dtype, bias_type, window=None):
        image, size, steps, options = window or self.window()
        batch, depth, channels = self.between(1, 2), self.some(4, 40), self.some(7, 20)
        depth = 90 if window else depth
        data = self.input((batch, *steps, depth), dtype)
        weights = self.weights(data, (channels, *size, depth), math.prod(size) * depth)
        shape = (batch, *image, channels)
        inputs = [self.graph.constant(np.array(shape, np.int32)), weights, data]
        inputs += self.bias(data, weights, channels, bias_type)
        self.graph.add("TRANSPOSE_CONV", inputs, [self.output(shape, dtype)], **options)

    def dense(self, data, weights, bias, units=None, **options):
        output = self.output((data.shape[0], weights.shape[0]), data.dtype, units)
        self.graph.add("FULLY_CONNECTED", [data, weights, *bias], [output], **options)

    def assert_match_oracle(self, folder, latency=3):
        model = [self.graph.finish(self._outputs)]
        options = {"target": "kelvin-timed", "timing": {"memory.latency": str(latency)}}
        result = assert_matches_oracle(model, folder, self._values, kernels="kelvin", **options)
        assert result.fast_operators == len(result.ops)
        assert errata_of(result) == []


@pytest.mark.parametrize("latency", [1, 3, 20])
def test_random_layers(tmp_path, latency):
    cases = EngineCases(latency)
    for types in TYPES * 14:
        sizes = cases.between(1, 2), cases.some(1, 3), cases.some(5, 40), cases.some(7, 20)
        cases.convolution(types, cases.window(dilated=cases.chance(0.5)), *sizes)
    for types in TYPES[:2] * 12:
        cases.transposed(*types)
    for dtype, bias_type in TYPES * 8:
        depth, units = cases.some(40, 300), cases.some(7, 40)
        data = cases.input((cases.some(1, 11), depth), dtype)
        zero_point = cases.between(-20, 20) if dtype == "int8" and cases.chance(0.5) else 0
        weights = cases.weights(data, (units, depth), depth, zero_point=zero_point)
        bias = cases.bias(data, weights, units, bias_type)
        cases.dense(data, weights, bias, **cases.activation(), **declared_bias(bias_type))
    for types in TYPES[:2]:
        for taps, padding in ((1, VALID), (3, SAME)):  # these take several strips
            options = {"padding": padding, "stride_h": 1, "stride_w": 1}
            cases.convolution(types, ((19, 21), (taps, taps), (19, 21), options), 1, 1, 17, 12)
    cases.assert_match_oracle(tmp_path, latency)


def test_inputs_that_take_several_tiles(tmp_path):
    cases = EngineCases(4)
    for types in TYPES[:2]:
        for batch, image, size, stride, padding in [
            (7, (9, 9), (3, 3), 1, SAME),
            (2, (23, 20), (3, 3), 2, SAME),
            (1, (25, 22), (4, 2), 1, VALID),
            (1, (3, 301), (3, 5), 2, SAME),
            (2, (1, 500), (1, 7), 3, VALID),
        ]:
            reach = size if padding == VALID else (1, 1)
            steps = [(n - k) // stride + 1 for n, k in zip(image, reach, strict=True)]
            options = {"padding": padding, "stride_h": stride, "stride_w": stride}
            cases.convolution(types, (image, size, steps, options), batch, 2, 17, 5)
        for image in ((25, 27), (2, 401)):
            options = {"padding": SAME, "stride_h": 2, "stride_w": 2}
            cases.transposed(*types, (image, (3, 4), [-(-n // 2) for n in image], options))
        data = cases.input((9, 2000), types[0])
        cases.dense(data, cases.weights(data, (3, 2000), 2000), [None])
    cases.assert_match_oracle(tmp_path)


def test_int4_weights_are_repacked(tmp_path):
    cases = EngineCases(5)
    for kind, shape, axis in [
        ("CONV_2D", (3, 3, 3, 5), 0),
        ("DEPTHWISE_CONV_2D", (1, 3, 3, 5), 3),
        ("FULLY_CONNECTED", (7, 5), None),
    ]:
        data, weights = Cases.input(cases, (1, 4, 4, 5), "int8"), int4_weights(cases, shape, axis)
        add_layer(
            cases, kind, data, weights, cases.biases(data, weights, shape[axis or 0], "int32")
        )
    cases.assert_match_oracle(tmp_path)


def test_extreme_factors_and_sums(tmp_path):
    cases, unit = EngineCases(2), Quantization((1.0,), (0,))
    for dtype, bias_type in TYPES:
        for least, most in ((-34, -1), (-3, 3)):
            values = cases.random.randint(-9, 10, (9, 3)).astype(dtype)
            scales = tuple(np.float32(2 ** cases.random.uniform(least, most, 40)).tolist())
            units = Quantization(scales, (0,) * 40)
            weights = cases.feed(cases.random.randint(-4, 5, (40, 3), "int8"), units)
            reach = np.minimum(50 / np.array(scales), 2**29 if bias_type == "int32" else 2**40)
            bias = cases.feed((cases.random.uniform(-1, 1, 40) * reach).astype(bias_type), units)
            cases.dense(Cases.feed(cases, values, unit), weights, [bias], unit)
    for value in (-32768, 32767):  # these sums pass 32 bits
        data = Cases.feed(cases, np.full((1, 2000), value, np.int16), unit)
        weights = cases.feed(cases.random.randint(-128, -100, (9, 2000), "int8"), unit)
        cases.dense(data, weights, [None], Quantization((1.3 * 2**18,), (0,)))
    cases.assert_match_oracle(tmp_path)
