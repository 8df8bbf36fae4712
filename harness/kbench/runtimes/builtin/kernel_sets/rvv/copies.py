"""The operators that move elements without changing them, whatever their type."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Arguments, Call
from kbench.runtimes.builtin.kernel_sets._copies import PLANS, nearest_samples
from kbench.runtimes.builtin.kernel_sets._moves import (
    Loop,
    Move,
    encoded,
    loops_of,
    merged_loops,
    strides_of,
    width_of,
)
from kbench.target.spec import Target

# For choosing between two ways to make a move: memory gives a row in a cycle, and a load and a
# store take this many more between them.
_ROW_BYTES, _ACCESS_CYCLES = 16, 10
_STRIDED_REGISTERS = 4


class _Kind(IntEnum):
    COPY = 0
    FILL = 1
    STRIDED = 2


def serves(_op: Operator, target: Target) -> bool:
    return target.has_vectors


def _strided_cycles(loop: Loop, element: int, vlen: int) -> float:
    """For each element, if `loop` runs along the lanes."""
    rows = sum(min(abs(stride) / _ROW_BYTES, 1) or 1 for stride in loop[1:])
    lanes = _STRIDED_REGISTERS * vlen // (8 * element)
    return rows + (_ACCESS_CYCLES + 2 * _STRIDED_REGISTERS) / min(loop.turns, lanes)


def _as_runs(move: Move, vlen: int) -> tuple[_Kind, Move]:
    """The same move as the longest runs of bytes, or as strided elements if the runs are short."""
    is_fill = isinstance(move.source, int)
    loops, width = merged_loops(move.loops), move.width
    if loops and loops[-1].to_stride == width and (is_fill or loops[-1].from_stride == width):
        width *= loops.pop().turns
    if len(loops) > 2:  # any but the innermost two cost a call for each turn
        loops.sort(key=lambda loop: loop.turns)
    runs = replace(move, width=width, loops=loops)
    if is_fill or not loops:
        return _Kind.FILL if is_fill else _Kind.COPY, runs
    element = math.gcd(4, width, move.start, move.to, *(s for loop in loops for s in loop[1:]))
    along = min(loops, key=lambda loop: _strided_cycles(loop, element, vlen))
    run_cycles = _ACCESS_CYCLES + 2 * width / _ROW_BYTES
    if run_cycles <= _strided_cycles(along, element, vlen) * width / element:
        return _Kind.COPY, runs
    within = merged_loops([Loop(width // element, element, element)])
    others = [*within, *(loop for loop in loops if loop is not along)]
    return _Kind.STRIDED, replace(move, width=element, loops=[*others, along])


def _moving(moves: Iterable[Move], vlen: int) -> Call:
    runs = [_as_runs(move, vlen) for move in moves if not move.is_empty]
    # Most operators need only the short kernel.
    is_plain = all(kind == _Kind.COPY and not move.loops for kind, move in runs)
    kernel = "VectorCopies" if is_plain else "VectorMoves"
    return Call("rvv/moves.h", kernel, (), encoded(runs), struct="VectorMovesArgs")


def move(op: Operator, reference: Call, vlen: int) -> Call:
    return _moving(PLANS[op.type](reference.args), vlen)


def _even_samples(args: Arguments) -> Iterator[tuple[int, int, int, int]]:
    """For each axis that is sampled evenly: the first index, the step, the count, the repeats."""
    for axis in 1, 2:
        indices, repeats = nearest_samples(args, axis)
        steps = set(np.diff(indices).tolist()) or {0}
        if len(steps) == len(set(repeats.tolist())) == 1:
            yield int(indices[0]), steps.pop(), len(indices), int(repeats[0])


def resize(_op: Operator, reference: Call, vlen: int) -> Call:
    given = reference.args
    data, output = given["input"], given["output"]
    image, row, pixel, _ = strides_of(data.shape, width_of(data))
    if not output.size:
        return _moving([], vlen)
    if len(even := list(_even_samples(given))) == 2:
        (top, down, rows, row_repeats), (left, across, columns, column_repeats) = even
        counts = (data.shape[0], rows, row_repeats, columns, column_repeats)
        steps = (image, down * row, 0, across * pixel, 0)
        loops = loops_of(counts, steps, strides_of(counts, pixel))
        return _moving([Move(data, output, pixel, loops, top * row + left * pixel)], vlen)
    sampled_rows, sampled_columns = (np.repeat(*nearest_samples(given, axis)) for axis in (1, 2))
    starts = np.add.outer(np.arange(data.shape[0]) * image, sampled_rows * row).ravel()
    args = {
        "input": data,
        "output": output,
        "rows": starts.astype(np.int32),
        "columns": (sampled_columns * pixel).astype(np.int32),
        "row_count": len(starts),
        "column_count": len(sampled_columns),
        "pixel_bytes": pixel,
    }
    return Call("rvv/picks.h", "VectorResizeNearest", (), args)


def gather(_op: Operator, reference: Call, _vlen: int) -> Call:
    return replace(reference, header="rvv/picks.h", kernel="VectorGather", struct="GatherArgs")


OPERATORS = {**dict.fromkeys(PLANS, move), "RESIZE_NEAREST_NEIGHBOR": resize, "GATHER": gather}
