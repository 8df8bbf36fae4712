"""Collects many independent element-wise operators into one model, to share one build."""

import numpy as np
import pytest

from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from kbench.runtimes.builtin.call import Unsupported
from support import assert_vectors_match_too, prepare_alone
from support.on_kelvin import assert_matches_on_kelvin


def units(scale, zero_point=0):
    return Quantization((float(np.float32(scale)),), (int(zero_point),))


class Cases:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self._graph = GraphBuilder()
        self._inputs = []
        self._outputs = []

    def log_uniform(self, low, high):
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def shape(self, most_axes=4, longest=6):
        return tuple(self.rng.integers(1, longest + 1, self.rng.integers(1, most_axes + 1)))

    def broadcast_shapes(self, count=2):
        full = self.shape(most_axes=6, longest=4)

        def operand():
            if self.rng.random() < 0.4:
                return full
            dims = [1 if self.rng.random() < 0.4 else dim for dim in full]
            return tuple(dims[self.rng.integers(len(dims) + 1) :])

        return [operand() for _ in range(count)]

    def units(self, dtype, reach, symmetric=None):
        """A quantisation that spans about `reach` each way. int16 is symmetric by default."""
        if dtype == "float32":
            return None
        limits = np.iinfo(dtype)
        scale = reach * self.log_uniform(0.5, 2) / 2 ** (min(limits.bits, 24) - 1)
        if dtype == "int16" if symmetric is None else symmetric:
            return units(scale)
        return units(scale, self.rng.integers(max(limits.min, -999), min(limits.max, 999) + 1))

    def values(self, shape, dtype, reach=8):
        """Floats within `reach`, or integers over their whole range."""
        if dtype == "float32":
            return self.rng.uniform(-reach, reach, shape).astype(dtype)
        if dtype == "bool":
            return np.asarray(self.rng.random(shape) < 0.7)
        limits = np.iinfo(dtype)
        return self.rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)

    def operand(self, shape, dtype, reach=8):
        """Values with a quantisation if their type has one, as `add` takes them."""
        scaling = self.units(dtype, reach) if dtype in ("int8", "int16") else None
        return np.asarray(self.values(shape, dtype, reach)), scaling

    def sweep(self, dtype):
        """Every 8-bit value, or the ends and the middle of int16 among many others."""
        limits = np.iinfo(dtype)
        if limits.bits == 8:
            return np.arange(limits.min, limits.max + 1).astype(dtype)
        edges = np.array([limits.min, -1, 0, 1, limits.max], dtype)
        return np.concatenate([edges, self.values(1000, dtype)])

    def constant(self, values, scaling):
        return self._graph.constant(values, scaling)

    def _fed(self, values, scaling):
        self._inputs.append(values)
        return self._graph.input(values.shape, values.dtype.name, scaling)

    def add(self, kind, operands, output_units=None, dtype=None, shape=None, axes=None, **options):
        """`operands` are (values, quantisation), or constants. The output is like the first unless
        told."""
        inputs = [self._fed(*each) if isinstance(each, tuple) else each for each in operands]
        if axes is not None:
            inputs.append(self._graph.constant(np.array(axes, "int32")))
        shape = inputs[0].shape if shape is None else shape
        self._outputs.append(self._graph.tensor(shape, dtype or inputs[0].dtype, output_units))
        self._graph.add(kind, inputs, self._outputs[-1:], **options)

    def assert_match(self, tmp_path):
        return assert_vectors_match_too([self._graph.finish(self._outputs)], tmp_path, self._inputs)

    def assert_match_on_kelvin(self, folder, fallbacks=0):
        graph = self._graph.finish(self._outputs)
        return assert_matches_on_kelvin(graph, folder, self._inputs, fallbacks)


def spec(dtype, quantization=None, shape=(2, 3)):
    return shape, dtype, quantization


def assert_refused(reason, kind, inputs, output, **options):
    graph = GraphBuilder()
    graph.add(kind, [graph.input(*each) for each in inputs], [graph.tensor(*output)], **options)
    with pytest.raises(Unsupported, match=reason):
        prepare_alone(graph.finish([]))
