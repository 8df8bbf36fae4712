"""Convolutions, transposed ones and fully connected layers as passes of one matrix product."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kbench.model.graph import Array, Tensor
from kbench.runtimes.builtin.call import Arguments, Call
from kbench.runtimes.builtin.checks import require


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


def require_constant(*tensors: Tensor | None) -> None:
    is_constant = all(tensor.data is not None for tensor in tensors if tensor)
    require(is_constant, "weights that are not constant cannot be repacked")


def constant_layer(reference: Call) -> Arguments:
    layer: Arguments = reference.args["layer"]
    require_constant(layer["weights"], layer["bias"])
    return layer


def sliding_axes(reference: Call, taps: Sequence[int], output: Tensor) -> tuple[Axis, Axis]:
    """From a call that has a `Window`."""
    slides = reference.args["window"].values()
    y, x = (
        Axis(steps, origin=-s["padding"], stride=s["stride"], taps=size, dilation=s["dilation"])
        for s, steps, size in zip(slides, output.shape[1:3], taps, strict=True)
    )
    return y, x


def sliding(reference: Call, weights: Array) -> Product:
    """A convolution, with a pass for each group."""
    layer = constant_layer(reference)
    shapes = layer["input"].shape, layer["output"].shape
    y, x = sliding_axes(reference, weights.shape[1:3], layer["output"])
    depth = weights.shape[3]
    groups = np.split(weights, shapes[0][3] // depth)
    passes = [Pass(y, x, n * depth, n * len(group), group) for n, group in enumerate(groups)]
    return Product(passes, *shapes)


def conv(reference: Call) -> Product:
    return sliding(reference, constant_layer(reference)["weights"].values())


def depthwise(reference: Call) -> Product:
    """Each input channel is a group, whose output channels are its copies."""
    return sliding(reference, constant_layer(reference)["weights"].values().transpose(3, 1, 2, 0))


def matrix_product(weights: Array, rows: int) -> Product:
    """So many rows of input times `weights`, which are [units, depth]."""
    units, depth = weights.shape
    passes = [Pass(Axis(1), Axis(rows), 0, 0, weights[:, None, None])]
    return Product(passes, (1, 1, rows, depth), (1, 1, rows, units))


def fully_connected(reference: Call) -> Product:
    layer = constant_layer(reference)
    weights = layer["weights"].values()
    return matrix_product(weights, layer["output"].size // len(weights))


def _phases(slide: Arguments, extent: int, size: int) -> Iterator[tuple[Axis, list[int]]]:
    """Outputs a stride apart use the same taps, which are given in the input's order."""
    stride = slide["stride"]
    for first in range(min(stride, extent)):
        latest, phase = divmod(first + slide["padding"], stride)
        taps = list(range(phase, size, stride))[::-1]
        steps = len(range(first, extent, stride))
        yield Axis(steps, first, stride, latest - len(taps) + 1, taps=len(taps)), taps


def transpose_conv(reference: Call) -> Product:
    layer, window = constant_layer(reference), reference.args["window"]
    weights, shapes = layer["weights"].values(), (layer["input"].shape, layer["output"].shape)
    axes = map(_phases, window.values(), shapes[1][1:3], weights.shape[1:3])
    passes = [
        Pass(y, x, 0, 0, weights[:, rows][:, :, columns])
        for (y, rows), (x, columns) in itertools.product(*axes)
    ]
    return Product(passes, *shapes)
