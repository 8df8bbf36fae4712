"""The operators with weights. All but a plain depthwise one become passes of one matrix product,
with their weights repacked for it. firmware/builtin/kernels/rvv/conv.h defines the terms."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, cast

import numpy as np

from kbench.model.graph import Array, Operator
from kbench.runtimes.builtin.call import Call, Packed, Scratch
from kbench.runtimes.builtin.checks import require

_TILE_PIXELS = 6  # kTilePixels
_DEPTHWISE_PIXELS = 16  # kDepthwisePixels
_UNROLLED = 4
_LONGEST_INT16_PART = 508  # so many products of int16 and int8 always fit 32 bits

Args = Mapping[str, Any]


@dataclass(frozen=True)
class _Axis:
    steps: int
    first: int = 0
    spacing: int = 1
    origin: int = 0
    stride: int = 1
    taps: int = 1
    dilation: int = 1


@dataclass(frozen=True)
class _Pass:
    y: _Axis
    x: _Axis
    first_input: int
    first_output: int
    weights: Array  # [channels, height, width, depth]

    @property
    def length(self) -> int:
        return -(-int(self.weights[0].size) // _UNROLLED) * _UNROLLED

    def fields(self) -> list[int]:
        channels, _, _, depth = self.weights.shape
        place = [self.first_input, depth, self.first_output, channels, self.length]
        return [*astuple(self.y), *astuple(self.x), *place]

    def packed(self, lanes: int) -> Iterator[Array]:
        rows = self.weights.reshape(len(self.weights), self.weights[0].size)
        padded = np.pad(rows, [(0, 0), (0, self.length - rows.shape[1])])
        return (padded[first : first + lanes].T.ravel() for first in range(0, len(rows), lanes))


def _layer(reference: Call) -> Args:
    layer = cast(Args, reference.args["layer"])
    constants = (tensor.data is not None for tensor in (layer["weights"], layer["bias"]) if tensor)
    require(all(constants), "weights that are not constant cannot be repacked")
    require(
        not reference.args.get("weight_offset"), "weights with a zero point have no vector kernel"
    )
    is_centered = layer["input"].dtype == "int8" or not layer["input_offset"]
    require(is_centered, "int16 with a zero point has no vector kernel")
    return layer


def _finish(layer: Args, channels: int, sum_type: str) -> dict[str, object]:
    biases = layer["bias"].values().ravel() if layer["bias"] else np.zeros(channels)
    return {
        "output": layer["output"],
        "biases": Packed(biases.astype(sum_type)),
        "multipliers": np.resize(layer["multipliers"], channels),
        "shifts": np.resize(layer["shifts"], channels),
        "offset": layer["output_offset"],
        "bounds": layer["bounds"],
    }


def _product(
    reference: Call, passes: Sequence[_Pass], shapes: Sequence[Sequence[int]], vlen: int
) -> Call:
    """`shapes` are those of the input and the output, as images."""
    layer, (dtype, _, sum_type, *_), lanes = _layer(reference), reference.types, vlen // 8
    longest = max(max(each.length for each in passes), _UNROLLED)
    part = _LONGEST_INT16_PART if dtype == "int16" else longest
    (batches, *source), (_, *result) = shapes
    args = {
        "input": layer["input"],
        "input_offset": layer["input_offset"],
        "batches": batches,
        "in": source,
        "out": result,
        "passes": Packed(np.array([each.fields() for each in passes], np.int32)),
        "pass_count": len(passes),
        "weights": Packed(np.concatenate([rows for each in passes for rows in each.packed(lanes)])),
        "lanes": lanes,
        "part_length": part,
        "windows": Scratch(2 * _TILE_PIXELS * longest),
        "sums": Scratch(4 * _TILE_PIXELS * lanes * -(-longest // part)),
        "finish": _finish(layer, result[-1], sum_type),
    }
    return Call("rvv/conv.h", "VectorConv", (dtype, sum_type), args)


def _sliding(reference: Call, weights: Array, vlen: int) -> Call:
    """A convolution, with a pass for each group."""
    layer, window = _layer(reference), cast(Args, reference.args["window"])
    shapes = layer["input"].shape, layer["output"].shape
    y, x = (
        _Axis(steps, origin=-s["padding"], stride=s["stride"], taps=taps, dilation=s["dilation"])
        for s, steps, taps in zip(window.values(), shapes[1][1:3], weights.shape[1:3], strict=True)
    )
    depth = weights.shape[3]
    groups = np.split(weights, shapes[0][3] // depth)
    passes = [_Pass(y, x, n * depth, n * len(group), group) for n, group in enumerate(groups)]
    return _product(reference, passes, shapes, vlen)


def conv(_op: Operator, reference: Call, vlen: int) -> Call:
    return _sliding(reference, _layer(reference)["weights"].values(), vlen)


def depthwise(_op: Operator, reference: Call, vlen: int) -> Call:
    layer, (dtype, _, sum_type), lanes = _layer(reference), reference.types, vlen // 8
    _, height, width, channels = layer["weights"].shape
    # With a multiplier, each input channel is a group whose lanes are its copies.
    if channels != layer["input"].shape[3] or height * width > _LONGEST_INT16_PART:
        return _sliding(reference, layer["weights"].values().transpose(3, 1, 2, 0), vlen)
    args = {
        "input": layer["input"],
        "input_offset": layer["input_offset"],
        "weights": layer["weights"],
        "window": reference.args["window"],
        "lanes": lanes,
        "sums": Scratch(4 * _DEPTHWISE_PIXELS * lanes),
        "finish": _finish(layer, channels, sum_type),
    }
    return Call("rvv/depthwise.h", "VectorDepthwise", (dtype, sum_type), args)


def fully_connected(_op: Operator, reference: Call, vlen: int) -> Call:
    layer = _layer(reference)
    units, depth = layer["weights"].shape
    rows, weights = layer["output"].size // units, layer["weights"].values()[:, None, None]
    passes = [_Pass(_Axis(1), _Axis(rows), 0, 0, weights)]
    return _product(reference, passes, [(1, 1, rows, depth), (1, 1, rows, units)], vlen)


def _phases(slide: Args, extent: int, size: int) -> Iterator[tuple[_Axis, list[int]]]:
    """Outputs a stride apart use the same taps, which are given in the input's order."""
    stride = slide["stride"]
    for first in range(min(stride, extent)):
        latest, phase = divmod(first + slide["padding"], stride)
        taps = list(range(phase, size, stride))[::-1]
        steps = len(range(first, extent, stride))
        yield _Axis(steps, first, stride, latest - len(taps) + 1, taps=len(taps)), taps


def transpose_conv(_op: Operator, reference: Call, vlen: int) -> Call:
    layer, window = _layer(reference), cast(Args, reference.args["window"])
    weights, shapes = layer["weights"].values(), (layer["input"].shape, layer["output"].shape)
    axes = map(_phases, window.values(), shapes[1][1:3], weights.shape[1:3])
    passes = [
        _Pass(y, x, 0, 0, weights[:, rows][:, :, columns])
        for (y, rows), (x, columns) in itertools.product(*axes)
    ]
    return _product(reference, passes, shapes, vlen)


OPERATORS = {
    "CONV_2D": conv,
    "DEPTHWISE_CONV_2D": depthwise,
    "FULLY_CONNECTED": fully_connected,
    "TRANSPOSE_CONV": transpose_conv,
}
