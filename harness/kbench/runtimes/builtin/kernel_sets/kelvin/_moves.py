"""Plans strided copies and fills for kelvin/moves.h."""

from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum

from kbench.runtimes.builtin.kernel_sets._moves import Move, encoded, merged_loops


class _Kind(IntEnum):
    COPY = 0
    REPEAT_BYTE = 1
    REPEAT_HALF = 2
    FILL = 3


_REPEATS = {1: _Kind.REPEAT_BYTE, 2: _Kind.REPEAT_HALF}


def as_runs(move: Move) -> tuple[_Kind, Move]:
    """The same move with the fewest loops, around the longest run that the kernel can make."""
    kind = _Kind.FILL if isinstance(move.source, int) else _Kind.COPY
    loops, width = merged_loops(move.loops), move.width
    if loops and loops[-1].to_stride == width:
        if kind == _Kind.FILL or loops[-1].from_stride == width:
            width *= loops.pop().turns
        elif loops[-1].from_stride == 0 and width in _REPEATS:
            kind = _REPEATS[width]
            width *= loops.pop().turns
    return kind, replace(move, width=width, loops=loops)


def planned(moves: Iterable[Move]) -> dict[str, object]:
    """The C++ struct `KelvinMovesArgs`."""
    return encoded([as_runs(move) for move in moves if not move.is_empty])
