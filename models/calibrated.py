"""Layers of an int8 network, scaled on random examples as folded batch normalisation would be.

Eight bits leave too little room to choose scales blind: a deep ReLU network would soon saturate
or forget its input. Every sum here is of integers and so is exact, in whatever order BLAS adds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tflite import ActivationFunctionType, Padding

from kbench.model.graph import Array, Quantization, Subgraph, Tensor
from kbench.model.writer import GraphBuilder

from .weights import add_parameters, draw_weights

# Layers have a deviation of 1 before their activation, and these ranges reach about 8.
_RECTIFIED = Quantization((1 / 32,), (-128,))
_SIGNED = Quantization((1 / 16,), (3,))  # off centre, so that a kernel that ignores it is caught
_PROBABILITY = Quantization((1 / 256,), (-128,))


@dataclass(frozen=True)
class Activation:
    tensor: Tensor
    units: Quantization
    examples: Array  # whole steps from the zero point, as float64; one example to each batch

    @property
    def scale(self) -> float:
        return self.units.scales[0]


def _taps(images: Array, kernel: Sequence[int], stride: int) -> Iterator[tuple[int, int, Array]]:
    """For each position in a filter, the pixels that it meets under SAME padding."""
    spans = [(length - 1) // stride * stride + 1 for length in images.shape[1:3]]
    extra = [max(spans[i] + kernel[i] - 1 - images.shape[i + 1], 0) for i in range(2)]
    padded = np.pad(images, [(0, 0), *[(n // 2, n - n // 2) for n in extra], (0, 0)])
    for y, x in np.ndindex(*kernel):
        yield y, x, padded[:, y : y + spans[0] : stride, x : x + spans[1] : stride]


def _window(stride: int) -> dict[str, int]:
    return {"padding": Padding.SAME, "stride_w": stride, "stride_h": stride}


class CalibratedNetwork:
    def __init__(self, seed: int, examples: int = 16) -> None:
        self._random = np.random.RandomState(seed)
        self._examples = examples
        self._graph = GraphBuilder()

    def input(self, name: str, shape: Sequence[int]) -> Activation:
        stored = self._random.randint(-128, 128, (self._examples, *shape), np.int8)
        tensor = self._graph.input((1, *shape), "int8", _SIGNED, name)
        return Activation(tensor, _SIGNED, stored.astype(np.float64) - _SIGNED.zero_points[0])

    def conv(
        self,
        name: str,
        x: Activation,
        channels: int,
        kernel: tuple[int, int],
        stride: int = 1,
        relu: bool = True,
    ) -> Activation:
        weights = draw_weights(self._random, (channels, *kernel, x.tensor.shape[3]))
        taps = _taps(x.examples, kernel, stride)
        sums = np.asarray(sum(pixels @ weights[:, row, column].T for row, column, pixels in taps))
        return self._weighted("CONV_2D", name, x, weights, sums, relu, **_window(stride))

    def depthwise(self, name: str, x: Activation, stride: int) -> Activation:
        weights = draw_weights(self._random, (1, 3, 3, x.tensor.shape[3]))
        taps = _taps(x.examples, (3, 3), stride)
        sums = np.asarray(sum(pixels * weights[0, row, column] for row, column, pixels in taps))
        options = {**_window(stride), "depth_multiplier": 1}
        return self._weighted("DEPTHWISE_CONV_2D", name, x, weights, sums, True, **options)

    def dense(self, name: str, x: Activation, units: int, relu: bool = True) -> Activation:
        weights = draw_weights(self._random, (units, x.tensor.shape[1]))
        return self._weighted("FULLY_CONNECTED", name, x, weights, x.examples @ weights.T, relu)

    def add_relu(self, name: str, x: Activation, y: Activation) -> Activation:
        real = x.examples * x.scale + y.examples * y.scale
        return self._activate("ADD", name, [x.tensor, y.tensor], real, relu=True)

    def finish(self, output: Tensor) -> list[Subgraph]:
        return [self._graph.finish([output])]

    def finish_classifier(self, x: Activation, classes: int) -> list[Subgraph]:
        logits = self.dense("logits", self._average_pixels(x), classes, relu=False).tensor
        output = self._graph.tensor(logits.shape, "int8", _PROBABILITY, "probabilities")
        self._graph.add("SOFTMAX", [logits], [output], beta=1.0)
        return self.finish(output)

    def _average_pixels(self, x: Activation) -> Activation:
        _, height, width, channels = x.tensor.shape
        pooled = self._graph.tensor((1, 1, 1, channels), "int8", x.units, "pool")
        self._graph.add(
            "AVERAGE_POOL_2D",
            [x.tensor],
            [pooled],
            padding=Padding.VALID,
            stride_w=width,
            stride_h=height,
            filter_width=width,
            filter_height=height,
        )
        shape = self._graph.constant(np.array([-1, channels], np.int32), name="flatten/shape")
        flat = self._graph.tensor((1, channels), "int8", x.units, "flatten")
        self._graph.add("RESHAPE", [pooled, shape], [flat])
        return Activation(flat, x.units, np.rint(x.examples.sum((1, 2)) / (height * width)))

    def _weighted(
        self,
        kind: str,
        name: str,
        x: Activation,
        weights: Array,
        sums: Array,
        relu: bool,
        **options: Any,
    ) -> Activation:
        """Adds a layer whose bias and scales give `sums` a mean of 0 and a deviation of 1."""
        rows = sums.reshape(-1, sums.shape[-1]).astype(np.int64)
        bias = -(rows.sum(0) // len(rows))
        variances = np.square(rows + bias).sum(0) // len(rows)
        if kind == "FULLY_CONNECTED":  # which has one scale for all its weights
            variances = variances.sum(keepdims=True) // variances.size
        deviations = np.sqrt(variances)
        parameters = add_parameters(
            self._graph,
            name,
            weights,
            bias.astype(np.int32),
            input_scale=x.scale,
            weight_scales=1 / (deviations * x.scale),
            channel_axis=3 if kind == "DEPTHWISE_CONV_2D" else 0,
        )
        real = (sums + bias) / deviations
        return self._activate(kind, name, [x.tensor, *parameters], real, relu, **options)

    def _activate(
        self,
        kind: str,
        name: str,
        inputs: Sequence[Tensor],
        real: Array,
        relu: bool,
        **options: Any,
    ) -> Activation:
        units = _RECTIFIED if relu else _SIGNED
        fused = ActivationFunctionType.RELU if relu else ActivationFunctionType.NONE
        output = self._graph.tensor((1, *real.shape[1:]), "int8", units, name)
        self._graph.add(kind, inputs, [output], fused_activation_function=fused, **options)
        zero = units.zero_points[0]
        steps = np.rint(real / units.scales[0]).clip(-128 - zero, 127 - zero)
        return Activation(output, units, steps)
