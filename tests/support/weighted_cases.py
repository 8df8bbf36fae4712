"""Building blocks for the tests of operators that sum over weights or windows."""

import math
from dataclasses import replace

import numpy as np

from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from kbench.runtimes.builtin.call import Unsupported
from support import assert_matches_oracle, assert_vectors_match_too, prepare_alone

SAME, VALID = 0, 1
ACTIVATION_TYPES = ["int8", "int16", "float32"]
# The data's type, then the bias's.
USUAL_TYPES = [("int8", "int32"), ("int16", "int64"), ("float32", "float32")]

_INT32_CODE = 2
_WEIGHT_DEVIATION = 73.6  # of integers drawn evenly from -127..127


class Cases:
    """Independent operators in one model, so that they share one build.

    Real inputs lie within about 2 and sums within about 3, of a range of about 4.
    """

    def __init__(self, seed=0):
        self.random = np.random.RandomState(seed)
        self.graph = GraphBuilder()
        self.name = ""  # of the next outputs
        self._values, self._outputs = [], []

    def between(self, low, high):
        return int(self.random.randint(low, high + 1))

    def chance(self, probability):
        return bool(self.random.rand() < probability)

    def activation(self):
        return {"fused_activation_function": 0 if self.chance(0.5) else self.between(1, 3)}

    def units(self, dtype, reach=4):
        if dtype == "float32":
            return None
        scale = np.float32(self.random.uniform(0.8, 1.2) * reach / np.iinfo(dtype).max)
        return Quantization((float(scale),), (self.between(-30, 30) if dtype == "int8" else 0,))

    def feed(self, values, units):
        self._values.append(values)
        return self.graph.input(values.shape, values.dtype.name, units)

    def input(self, shape, dtype):
        if dtype == "float32":
            return self.feed(self.random.uniform(-2, 2, shape).astype(dtype), None)
        limits = np.iinfo(dtype)
        values = self.random.randint(limits.min, limits.max + 1, shape, dtype)
        return self.feed(values, self.units(dtype, reach=2))

    def output(self, shape, dtype, units=None):
        return self.keep(self.graph.tensor(shape, dtype, units or self.units(dtype), self.name))

    def keep(self, tensor):
        self._outputs.append(tensor)
        return self._outputs[-1]

    def weights(self, data, shape, terms, axis=0, zero_point=0):
        """Weights for sums of `terms` products. Some arrive at run time, as an input."""
        gain = 1 / math.sqrt(terms)
        if data.dtype == "float32":
            values, units = self.random.normal(0, gain, shape).astype("float32"), None
        else:
            values = self.random.randint(-127, 128, shape, "int8")
            count = shape[axis] if not zero_point and self.chance(0.6) else 1
            scales = self.random.uniform(0.5, 1.2, count) * gain / _WEIGHT_DEVIATION
            units = Quantization(tuple(np.float32(scales).tolist()), (zero_point,) * count, axis)
        return self.feed(values, units) if self.chance(0.2) else self.graph.constant(values, units)

    def bias(self, data, weights, channels, dtype):
        """A list of the bias alone, or now and then an empty one."""
        return [] if self.chance(0.25) else [self.biases(data, weights, channels, dtype)]

    def biases(self, data, weights, channels, dtype):
        real = self.random.uniform(-0.5, 0.5, channels)
        if dtype == "float32":
            return self.graph.constant(real.astype(dtype))
        scales = data.quantization.scales[0] * np.array(weights.quantization.scales)
        values = np.clip(real / scales, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
        units = Quantization(tuple(scales.tolist()), (0,) * len(scales))
        return self.graph.constant(values, units)

    def window(self, dilated=False):
        """Returns an image's size, a window's, how many places that takes, and the options."""
        options = {"padding": self.between(SAME, VALID), **self.activation()}
        image, size, steps = [], [], []
        for letter in "hw":
            taps, stride = self.between(1, 4), self.between(1, 3)
            dilation = self.between(1, 3) if dilated else 1
            least = (taps - 1) * dilation + 1 if options["padding"] == VALID else 1
            image.append(least + self.between(0, 6))
            size.append(taps)
            steps.append(len(range(least, image[-1] + 1, stride)))
            options[f"stride_{letter}"] = stride
            if dilated:
                options[f"dilation_{letter}_factor"] = dilation
        return image, size, steps, options

    def subgraphs(self):
        return [self.graph.finish(self._outputs)]

    def assert_match_oracle(self, folder, **options):
        assert_vectors_match_too(self.subgraphs(), folder, self._values, **options)

    def run(self, folder, **options):
        """The result of one set of kernels, once it has matched."""
        return assert_matches_oracle(self.subgraphs(), folder, self._values, **options)


def declared_bias(dtype):
    """The option that sets the width of an int16 operator's sums where it has no bias."""
    return {"quantized_bias_type": _INT32_CODE if dtype == "int32" else 0}


def refusal(kind, tensors, options, changes):
    """Why an operator cannot be prepared, or None if it can.

    `tensors` maps roles to (shape, type): the inputs in order, then the output. `changes` maps a
    role to the fields of that tensor to replace, or an option to its value.
    """
    graph = GraphBuilder()
    *inputs, output = [
        replace(graph.tensor(shape, dtype, Quantization((1.0,), (0,))), **changes.get(role, {}))
        for role, (shape, dtype) in tensors.items()
    ]
    changed = {key: value for key, value in changes.items() if key not in tensors}
    graph.add(kind, inputs, [output], **options | changed)
    return _refusal(graph.finish([output]))


def edited_refusal(subgraph, position, changes):
    """The same for a subgraph's operator, once an input is changed, or left out for None."""
    [op] = subgraph.operators
    inputs = list(op.inputs)
    inputs[position] = None if changes is None else replace(inputs[position], **changes)
    return _refusal(replace(subgraph, operators=(replace(op, inputs=tuple(inputs)),)))


def _refusal(subgraph):
    try:
        prepare_alone(subgraph)
    except Unsupported as reason:
        return str(reason)
    return None


def quantized(scales=(1.0,), zero_point=0, axis=0):
    """A change of a tensor's quantisation, for `refusal`."""
    return {"quantization": Quantization(scales, (zero_point,) * len(scales), axis)}
