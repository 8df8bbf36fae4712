"""Layers of a streaming 16x8 network, which keeps its past in resource variables.

Activations are [1, 1, steps, channels]. All share one scale, so copying needs no rescaling.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from tflite import Padding

from kbench.model.graph import Array, Quantization, Subgraph, Tensor
from kbench.model.writer import GraphBuilder

from .weights import WEIGHT_DEVIATION, add_parameters, draw_weights

_SCALE = 2.0**-12
_UNITS = Quantization((_SCALE,), (0,))
_LARGEST_BIAS = 205  # 0.05 in real terms; without biases, silence would leave every layer at 0
_TIME = 2


def _shape(steps: int, channels: int) -> tuple[int, ...]:
    return (1, 1, steps, channels)


def _zeros(graph: GraphBuilder, name: str, shape: Sequence[int]) -> Tensor:
    return graph.constant(np.zeros(shape, np.int16), _UNITS, f"{name}/zeros")


def _handle(graph: GraphBuilder, name: str) -> Tensor:
    handle = graph.tensor((), "resource", name=f"{name}/handle")
    graph.add("VAR_HANDLE", [], [handle], container="", shared_name=name)
    return handle


def _window(stride: int) -> dict[str, int]:
    return {"padding": Padding.VALID, "stride_w": stride, "stride_h": 1}


class StreamingNetwork:
    def __init__(self, seed: int) -> None:
        self._random = np.random.RandomState(seed)
        self._main, self._init = GraphBuilder(), GraphBuilder()
        self._main.add("CALL_ONCE", [], [], init_subgraph_index=1)

    def input(self, name: str, shape: Sequence[int]) -> Tensor:
        return self._main.input(shape, "int16", _UNITS, name)

    def finish(self, output: Tensor) -> list[Subgraph]:
        return [self._main.finish([output]), self._init.finish([])]

    def reshape(self, name: str, x: Tensor, shape: Sequence[int]) -> Tensor:
        return self._apply("RESHAPE", name, [x, self._integers(f"{name}/shape", shape)], shape)

    def leaky_relu(self, name: str, x: Tensor) -> Tensor:
        return self._apply("LEAKY_RELU", name, [x], x.shape, alpha=0.3)

    def add(self, name: str, x: Tensor, y: Tensor) -> Tensor:
        return self._apply("ADD", name, [x, y], x.shape, pot_scale_int16=False)

    def concatenate(self, name: str, parts: Sequence[Tensor], axis: int) -> Tensor:
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self._apply("CONCATENATION", name, parts, shape, axis=axis)

    def split_channels(self, name: str, x: Tensor, count: int) -> list[Tensor]:
        shape = _shape(x.shape[_TIME], x.shape[3] // count)
        parts = [self._main.tensor(shape, "int16", _UNITS, f"{name}:{i}") for i in range(count)]
        self._main.add("SPLIT", [self._integers(f"{name}/axis", 3), x], parts, num_splits=count)
        return parts

    def conv(
        self,
        name: str,
        x: Tensor,
        channels: int,
        *,
        kernel: int = 1,
        stride: int = 1,
        groups: int = 1,
        gain: float = 1.0,
    ) -> Tensor:
        shape, depth = _shape(x.shape[_TIME] // stride, channels), x.shape[3] // groups
        if kernel > stride:
            x = self._with_history(name, x, kernel - stride)
        parameters, _ = self._parameters(name, (channels, 1, kernel, depth), kernel * depth, gain)
        return self._apply("CONV_2D", name, [x, *parameters], shape, **_window(stride))

    def depthwise(self, name: str, x: Tensor, dilation: int) -> Tensor:
        kernel = 3
        extended = self._with_history(name, x, (kernel - 1) * dilation)
        parameters, _ = self._parameters(name, _shape(kernel, x.shape[3]), kernel, channel_axis=3)
        options = {**_window(1), "depth_multiplier": 1, "dilation_w_factor": dilation}
        return self._apply("DEPTHWISE_CONV_2D", name, [extended, *parameters], x.shape, **options)

    def upsample(self, name: str, x: Tensor, channels: int, *, kernel: int, stride: int) -> Tensor:
        """A transposed convolution whose tail is added to the start of the next frame's."""
        steps, overlap, depth = x.shape[_TIME] * stride, kernel - stride, x.shape[3]
        shape = _shape(steps + overlap, channels)
        (weights, bias), offsets = self._parameters(
            name, (channels, 1, kernel, depth), kernel * depth // stride
        )
        inputs = [self._integers(f"{name}/shape", shape), weights, x, bias]
        y = self._apply("TRANSPOSE_CONV", f"{name}/conv", inputs, shape, **_window(stride))
        handle, carried = self._variable(f"{name}/state", _shape(overlap, channels))
        silence = _zeros(self._main, name, _shape(steps, channels))
        y = self.add(f"{name}/add", self.concatenate(f"{name}/carry", [carried, silence], _TIME), y)
        tail = self._steps(f"{name}/tail", y, steps, overlap)
        # The next frame's convolution adds the bias to these steps again.
        inputs = [tail, self._main.constant(offsets, _UNITS, f"{name}/offsets")]
        tail = self._apply("SUB", f"{name}/unbiased", inputs, tail.shape, pot_scale_int16=False)
        self._main.add("ASSIGN_VARIABLE", [handle, tail], [])
        return self._steps(name, y, 0, steps)

    def _apply(
        self, kind: str, name: str, inputs: Sequence[Tensor], shape: Sequence[int], **options: Any
    ) -> Tensor:
        output = self._main.tensor(shape, "int16", _UNITS, name)
        self._main.add(kind, inputs, [output], **options)
        return output

    def _integers(self, name: str, values: int | Sequence[int]) -> Tensor:
        return self._main.constant(np.array(values, np.int32), name=name)

    def _parameters(
        self, name: str, shape: Sequence[int], fan_in: int, gain: float = 1.0, channel_axis: int = 0
    ) -> tuple[tuple[Tensor, Tensor], Array]:
        """Weights that scale a signal by `gain`, and a bias; also that bias in output units."""
        channels = shape[channel_axis]
        scale = gain / (WEIGHT_DEVIATION * math.sqrt(fan_in))
        weights = draw_weights(self._random, shape)
        offsets = self._random.randint(-_LARGEST_BIAS, _LARGEST_BIAS + 1, channels, np.int16)
        parameters = add_parameters(
            self._main,
            name,
            weights,
            np.rint(offsets / scale).astype(np.int64),
            input_scale=_SCALE,
            weight_scales=np.full(channels, scale),
            channel_axis=channel_axis,
        )
        return parameters, offsets

    def _variable(self, name: str, shape: Sequence[int]) -> tuple[Tensor, Tensor]:
        """A new variable that starts as zeros: its handle, and its value."""
        zeros = _zeros(self._init, name, shape)
        self._init.add("ASSIGN_VARIABLE", [_handle(self._init, name), zeros], [])
        handle = _handle(self._main, name)
        return handle, self._apply("READ_VARIABLE", name, [handle], shape)

    def _steps(self, name: str, x: Tensor, first: int, count: int) -> Tensor:
        channels = x.shape[3]
        bounds = [
            self._integers(f"{name}/begin", (0, 0, first, 0)),
            self._integers(f"{name}/end", _shape(first + count, channels)),
            self._integers(f"{name}/strides", (1, 1, 1, 1)),
        ]
        shape = _shape(count, channels)
        return self._apply("STRIDED_SLICE", name, [x, *bounds], shape, begin_mask=0, end_mask=0)

    def _with_history(self, name: str, x: Tensor, steps: int) -> Tensor:
        """`x` after the last `steps` steps of the frames before it."""
        handle, past = self._variable(f"{name}/state", _shape(steps, x.shape[3]))
        extended = self.concatenate(f"{name}/history", [past, x], _TIME)
        tail = self._steps(f"{name}/tail", extended, x.shape[_TIME], steps)
        self._main.add("ASSIGN_VARIABLE", [handle, tail], [])
        return extended
