"""The operators that move elements without changing them, whatever their type."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kbench.model.graph import Array, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets.kelvin._moves import (
    Loop,
    Move,
    loops_of,
    planned,
    strides_of,
    width_of,
)

Arguments = Mapping[str, Any]

# Where padding comes more often than this, filling the whole output is the quicker.
_SHORT_ROW_BYTES = 128


def _reshape(args: Arguments) -> Iterator[Move]:
    yield Move(args["input"], args["output"], args["output"].nbytes)


def _read(args: Arguments) -> Iterator[Move]:
    yield Move(args["variable"], args["value"], args["value"].nbytes)


def _assign(args: Arguments) -> Iterator[Move]:
    yield Move(args["value"], args["variable"], args["value"].nbytes)


def _parts(whole: Tensor, parts: Sequence[Tensor], axis: int) -> Iterator[Move]:
    """Each part to its place in the whole."""
    rows, offset = math.prod(whole.shape[:axis]), 0
    for part in parts if rows else ():
        row = part.nbytes // rows
        yield Move(part, whole, row, [Loop(rows, row, whole.nbytes // rows)], to=offset)
        offset += row


def _concatenation(args: Arguments) -> Iterator[Move]:
    return _parts(args["output"], args["inputs"], args["axis"])


def _split(args: Arguments) -> Iterator[Move]:
    for part, move in zip(
        args["outputs"], _parts(args["input"], args["outputs"], args["axis"]), strict=False
    ):
        loops = [Loop(loop.turns, loop.to_stride, loop.from_stride) for loop in move.loops]
        yield Move(args["input"], part, move.width, loops, start=move.to)


def _slice(args: Arguments) -> Iterator[Move]:
    width, axes = width_of(args["input"]), args["axes"]
    counts = [axis["count"] for axis in axes]
    strides = list(zip(axes, strides_of([axis["length"] for axis in axes], width), strict=True))
    steps = [axis["stride"] * stride for axis, stride in strides]
    start = sum(axis["first"] * stride for axis, stride in strides)
    loops = loops_of(counts, steps, strides_of(counts, width))
    yield Move(args["input"], args["output"], width, loops, start)


def _pad(args: Arguments) -> Iterator[Move]:
    require("value" not in args, "it pads with the value of a tensor")
    output, axes, fill = args["output"], args["axes"], args["fill"]  # 0, unless it is one byte
    width = width_of(output)
    inner = [axis["end"] - axis["begin"] for axis in axes]
    strides = strides_of([axis["length"] for axis in axes], width)
    corner = [axis["begin"] * stride for axis, stride in zip(axes, strides, strict=True)]
    padded = [n for n, axis in enumerate(axes) if inner[n] < axis["length"]]
    if padded and axes[padded[-1]]["length"] * strides[padded[-1]] < _SHORT_ROW_BYTES:
        yield Move(fill, output, output.nbytes)
    else:
        for n in padded:
            loops = loops_of(inner[:n], [0] * n, strides[:n])
            for first, last in ((0, axes[n]["begin"]), (axes[n]["end"], axes[n]["length"])):
                to = sum(corner[:n]) + first * strides[n]
                yield Move(fill, output, (last - first) * strides[n], loops, to=to)
    loops = loops_of(inner, strides_of(inner, width), strides)
    yield Move(args["input"], output, width, loops, to=sum(corner))


def _moving(plan: Callable[[Arguments], Iterator[Move]]) -> Callable[[Operator, Call], Call]:
    return lambda _, call: Call("kelvin/moves.h", "KelvinMoves", (), planned(plan(call.args)))


def _samples(args: Arguments, axis: int) -> tuple[Array, Array]:
    """The input's indices that are sampled, and how often. As NearestSampler, in float32."""
    before, after = args["input"].shape[axis], args["output"].shape[axis]
    corner = int(args["align_corners"] and after > 1)
    ratio = np.float32(before - corner) / np.float32(max(after - corner, 1))
    centre = np.float32(0.5 if args["half_pixel_centers"] else 0)
    positions = (np.arange(after).astype(np.float32) + centre) * ratio
    nearest = np.floor(positions.astype(np.float64) + (0.5 if args["align_corners"] else 0))
    return np.unique(np.minimum(nearest, before - 1).astype(np.int64), return_counts=True)


def resize(_op: Operator, reference: Call) -> Call:
    given: Arguments = reference.args
    data, output = given["input"], given["output"]
    image, row, pixel, _ = strides_of(data.shape, width_of(data))
    rows = [
        (batch * image + index * row, repeats)
        for batch in range(data.shape[0])
        for index, repeats in zip(*_samples(given, 1), strict=True)
    ]
    columns: list[list[int]] = []
    for index, repeats in zip(*_samples(given, 2), strict=True):
        if columns and columns[-1][:2] == [(index - columns[-1][2]) * pixel, repeats]:
            columns[-1][2] += 1
        else:
            columns.append([index * pixel, repeats, 1])
    args = {
        "input": data,
        "output": output,
        "rows": np.array(rows, np.int32),
        "columns": np.array(columns, np.int32),
        "row_count": len(rows),
        "column_count": len(columns),
        "pixel_bytes": pixel,
        "output_row_bytes": output.shape[2] * pixel,
    }
    return Call("kelvin/resize.h", "KelvinResize", (), args)


OPERATORS = {
    **dict.fromkeys(("RESHAPE", "SQUEEZE", "EXPAND_DIMS"), _moving(_reshape)),
    **dict.fromkeys(("SPLIT", "SPLIT_V"), _moving(_split)),
    "READ_VARIABLE": _moving(_read),
    "ASSIGN_VARIABLE": _moving(_assign),
    "CONCATENATION": _moving(_concatenation),
    "STRIDED_SLICE": _moving(_slice),
    "PAD": _moving(_pad),
    "RESIZE_NEAREST_NEIGHBOR": resize,
}
