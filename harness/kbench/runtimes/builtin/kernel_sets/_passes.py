"""Convolutions, transposed ones and fully connected layers as passes of one matrix product."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require

Args = Mapping[str, Any]


@dataclass(frozen=True)
class Axis:
    """Step i writes output position `first + i * spacing`, and its taps read input positions
    `origin + i * stride + tap * dilation`."""

    steps: int
    first: int = 0
    spacing: int = 1
    origin: int = 0
    stride: int = 1
    taps: int = 1
    dilation: int = 1


@dataclass(frozen=True)
class Pass:
    """A group of a convolution, or one phase of a transposed one's stride."""

    y: Axis
    x: Axis
    first_input: int
    first_output: int
    weights: Array  # [channels, height, width, depth]


@dataclass(frozen=True)
class Product:
    passes: Sequence[Pass]
    input_shape: Sequence[int]  # as an image, like the output's
    output_shape: Sequence[int]


def constant_layer(reference: Call) -> Args:
    layer = cast(Args, reference.args["layer"])
    constants = (tensor.data is not None for tensor in (layer["weights"], layer["bias"]) if tensor)
    require(all(constants), "weights that are not constant cannot be repacked")
    return layer


def sliding(reference: Call, weights: Array) -> Product:
    """A convolution, with a pass for each group."""
    layer, window = constant_layer(reference), cast(Args, reference.args["window"])
    shapes = layer["input"].shape, layer["output"].shape
    y, x = (
        Axis(steps, origin=-s["padding"], stride=s["stride"], taps=taps, dilation=s["dilation"])
        for s, steps, taps in zip(window.values(), shapes[1][1:3], weights.shape[1:3], strict=True)
    )
    depth = weights.shape[3]
    groups = np.split(weights, shapes[0][3] // depth)
    passes = [Pass(y, x, n * depth, n * len(group), group) for n, group in enumerate(groups)]
    return Product(passes, *shapes)


def conv(reference: Call) -> Product:
    return sliding(reference, constant_layer(reference)["weights"].values())


def depthwise(reference: Call) -> Product:
    """Each input channel is a group, whose output channels are its copies."""
    return sliding(reference, constant_layer(reference)["weights"].values().transpose(3, 1, 2, 0))


def fully_connected(reference: Call) -> Product:
    layer = constant_layer(reference)
    units, depth = layer["weights"].shape
    rows, weights = layer["output"].size // units, layer["weights"].values()[:, None, None]
    passes = [Pass(Axis(1), Axis(rows), 0, 0, weights)]
    return Product(passes, (1, 1, rows, depth), (1, 1, rows, units))


def _phases(slide: Args, extent: int, size: int) -> Iterator[tuple[Axis, list[int]]]:
    """Outputs a stride apart use the same taps, which are given in the input's order."""
    stride = slide["stride"]
    for first in range(min(stride, extent)):
        latest, phase = divmod(first + slide["padding"], stride)
        taps = list(range(phase, size, stride))[::-1]
        steps = len(range(first, extent, stride))
        yield Axis(steps, first, stride, latest - len(taps) + 1, taps=len(taps)), taps


def transpose_conv(reference: Call) -> Product:
    layer, window = constant_layer(reference), cast(Args, reference.args["window"])
    weights, shapes = layer["weights"].values(), (layer["input"].shape, layer["output"].shape)
    axes = map(_phases, window.values(), shapes[1][1:3], weights.shape[1:3])
    passes = [
        Pass(y, x, 0, 0, weights[:, rows][:, :, columns])
        for (y, rows), (x, columns) in itertools.product(*axes)
    ]
    return Product(passes, *shapes)
