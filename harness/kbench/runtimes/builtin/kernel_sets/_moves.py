"""Strided copies and fills, as the kernel sets plan them. Everything here is in bytes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbench.model.graph import Tensor
from kbench.runtimes.builtin.call import Scratch, Variable

Place = Tensor | Variable | Scratch


class Loop(NamedTuple):
    turns: int
    from_stride: int
    to_stride: int


@dataclass(frozen=True)
class Move:
    """Moves an element of `width` bytes on each turn of nested loops, the outermost first."""

    source: Place | int  # or a byte to fill with
    target: Place
    width: int
    loops: Sequence[Loop] = ()
    start: int = 0
    to: int = 0

    @property
    def is_empty(self) -> bool:
        return not (self.width and all(loop.turns for loop in self.loops))


def width_of(tensor: Tensor) -> int:
    return np.dtype(tensor.dtype).itemsize


def strides_of(shape: Sequence[int], width: int) -> list[int]:
    return [width * int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]


def loops_of(*columns: Iterable[int]) -> list[Loop]:
    """From the turns, the source's strides and the target's."""
    return [Loop(*row) for row in zip(*columns, strict=True)]


def merged_loops(loops: Sequence[Loop]) -> list[Loop]:
    merged: list[Loop] = []
    for loop in loops:
        if loop.turns == 1:
            continue
        if merged and merged[-1][1:] == (
            loop.turns * loop.from_stride,
            loop.turns * loop.to_stride,
        ):
            merged.append(loop._replace(turns=merged.pop().turns * loop.turns))
        else:
            merged.append(loop)
    return merged


def encoded(runs: Sequence[tuple[int, Move]]) -> dict[str, object]:
    """Moves, each with its kind, as a kernel's arguments. At most one place is not a tensor."""
    places = dict.fromkeys(place for _, move in runs for place in (move.source, move.target))
    tensors = tuple(place for place in places if isinstance(place, Tensor))

    def number(place: Place | int) -> int:
        return tensors.index(place) if isinstance(place, Tensor) else -1

    plan: list[int] = []
    for kind, move in runs:
        start = move.source if isinstance(move.source, int) else move.start
        plan += [kind, number(move.source), start, number(move.target), move.to, move.width]
        plan += [len(move.loops), *(field for loop in move.loops for field in loop)]
    return {
        "count": len(runs),
        "plan": np.array(plan, np.int32),
        "tensors": tensors,
        "storage": next((p for p in places if isinstance(p, Variable | Scratch)), None),
    }
