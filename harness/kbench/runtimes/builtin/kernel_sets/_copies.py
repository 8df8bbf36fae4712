"""The operators that move elements without changing them, as moves."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from kbench.model.graph import Array, Tensor
from kbench.runtimes.builtin.call import Arguments
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._moves import Loop, Move, loops_of, strides_of, width_of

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


def _pieces(whole: Tensor, parts: Sequence[Tensor], axis: int) -> Iterator[Move]:
    """Each part from its place in the whole."""
    for part, move in zip(parts, _parts(whole, parts, axis), strict=False):
        loops = [Loop(loop.turns, loop.to_stride, loop.from_stride) for loop in move.loops]
        yield Move(whole, part, move.width, loops, start=move.to)


def _strided_slice(args: Arguments) -> Iterator[Move]:
    axes = args["axes"]
    strides = list(zip(axes, strides_of([axis["length"] for axis in axes], 1), strict=True))
    steps = [axis["stride"] * stride for axis, stride in strides]
    start = sum(axis["first"] * stride for axis, stride in strides)
    return _reading(args, [axis["count"] for axis in axes], steps, start)


def _pad(args: Arguments) -> Iterator[Move]:
    if "value" in args:
        output = args["pad"]["output"]
        width = width_of(output)
        yield Move(args["value"], output, width, [Loop(output.size, 0, width)])
        *_, inside = _pad(args["pad"])
        yield inside
        return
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


def _reading(
    args: Arguments, counts: Sequence[int], steps: Sequence[int], start: int = 0
) -> Iterator[Move]:
    """Fills the output in order. The input's `steps` and `start` are in elements."""
    width = width_of(args["input"])
    loops = loops_of(counts, [step * width for step in steps], strides_of(counts, width))
    yield Move(args["input"], args["output"], width, loops, start * width)


def _slice(args: Arguments) -> Iterator[Move]:
    shape, bounds = args["input"].shape, (args["begin"]["tensor"], args["size"]["tensor"])
    require(all(t.data is not None for t in bounds), "its bounds are not constant")
    firsts, sizes = ([int(n) for n in t.values().flat] for t in bounds)
    counts = [
        n - at if size < 0 else size for n, at, size in zip(shape, firsts, sizes, strict=True)
    ]
    steps = strides_of(shape, 1)
    return _reading(args, counts, steps, int(np.dot(firsts, steps)))


def _depth_to_space(args: Arguments) -> Iterator[Move]:
    (batches, height, width, depth), block = args["input"].shape, args["block"]
    row = depth // block
    steps = (width * depth, row, depth, 1)
    return _reading(args, (batches * height, block, width, row), steps)


def _space_to_depth(args: Arguments) -> Iterator[Move]:
    (batches, height, width, depth), block = args["output"].shape, args["block"]
    row = depth // block
    steps = (width * depth, row, width * row, 1)
    return _reading(args, (batches * height, width, block, row), steps)


def nearest_samples(args: Arguments, axis: int) -> tuple[Array, Array]:
    """The input's indices that are sampled, and how often. As NearestSampler, in float32."""
    before, after = args["input"].shape[axis], args["output"].shape[axis]
    corner = int(args["align_corners"] and after > 1)
    ratio = np.float32(before - corner) / np.float32(max(after - corner, 1))
    centre = np.float32(0.5 if args["half_pixel_centers"] else 0)
    positions = (np.arange(after).astype(np.float32) + centre) * ratio
    nearest = np.floor(positions.astype(np.float64) + (0.5 if args["align_corners"] else 0))
    return np.unique(np.minimum(nearest, before - 1).astype(np.int64), return_counts=True)


# By the type of operator, from its reference call's arguments.
PLANS: dict[str, Callable[[Arguments], Iterator[Move]]] = {
    **dict.fromkeys(("RESHAPE", "SQUEEZE", "EXPAND_DIMS"), _reshape),
    **dict.fromkeys(("SPLIT", "SPLIT_V"), lambda a: _pieces(a["input"], a["outputs"], a["axis"])),
    **dict.fromkeys(("PAD", "PADV2"), _pad),
    "READ_VARIABLE": _read,
    "ASSIGN_VARIABLE": _assign,
    "CONCATENATION": lambda a: _parts(a["output"], a["inputs"], a["axis"]),
    "PACK": lambda a: _parts(a["whole"], a["parts"], a["axis"]),
    "UNPACK": lambda a: _pieces(a["whole"], a["parts"], a["axis"]),
    "STRIDED_SLICE": _strided_slice,
    "SLICE": _slice,
    "TRANSPOSE": lambda a: _reading(a, a["output"].shape, a["steps"]),
    "DEPTH_TO_SPACE": _depth_to_space,
    "SPACE_TO_DEPTH": _space_to_depth,
}
