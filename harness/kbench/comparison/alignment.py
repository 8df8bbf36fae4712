"""Pairs the operators of two profiles by their structure.

As many as possible are paired by type, in order. Among the ways to do that, equal shapes decide,
and then similar counts, which is all that tells the layers of a bare log apart.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from kbench.result.record import Op

_TYPE_SCORE, _SHAPE_SCORE, _COUNT_SCORE = 2**40, 2**20, 2**10
_MAX_CELLS = 2**25  # past this, only a band about the diagonal is searched
_SKIP_ROW, _PAIR, _SKIP_COLUMN = range(3)

_Shapes = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Alignment:
    partners: dict[int, int]  # positions in BASE, by position in NEW
    is_best: bool = True


@dataclass(frozen=True)
class _Features:
    types: NDArray[np.int64]
    inputs: NDArray[np.int64]
    outputs: NDArray[np.int64]
    sizes: NDArray[np.float64]


def shapes_of(op: Op) -> tuple[_Shapes, _Shapes]:
    return tuple(t.shape for t in op.inputs), tuple(t.shape for t in op.outputs)


def align(base: Sequence[Op], new: Sequence[Op], scale: float) -> Alignment:
    """`scale` turns a count of BASE into the measure of NEW."""
    shortest = min(len(base), len(new))
    head = _common_types(base, new)
    if head == len(base) == len(new):
        return Alignment({i: i for i in range(head)})
    if shortest <= _band(base, new) or abs(len(base) - len(new)) < _band(base, new) // 2:
        return _search(base, new, scale)
    # Too much came or went for the band, so the ends that agree are set aside first.
    tail = min(_common_types(base[::-1], new[::-1]), shortest - head)
    middle = _search(base[head : len(base) - tail], new[head : len(new) - tail], scale)
    partners = {i: i for i in range(head)}
    partners |= {j + head: i + head for j, i in middle.partners.items()}
    partners |= {len(new) - i: len(base) - i for i in range(1, tail + 1)}
    return Alignment(partners, middle.is_best)


def _common_types(base: Sequence[Op], new: Sequence[Op]) -> int:
    return sum(takewhile(bool, (a.op == b.op for a, b in zip(base, new, strict=False))))


def _band(base: Sequence[Op], new: Sequence[Op]) -> int:
    return max(_MAX_CELLS // max(len(base), len(new)), 2)


def _search(base: Sequence[Op], new: Sequence[Op], scale: float) -> Alignment:
    if not base or not new:
        return Alignment({})
    codes: dict[Hashable, int] = {}
    before, after = _features(base, scale, codes), _features(new, 1, codes)
    shortest = min(len(base), len(new))
    width = min(_band(base, new), shortest)
    if len(new) >= len(base):
        partners = dict(_best_path(after, before, width))
    else:
        partners = {j: i for i, j in _best_path(before, after, width)}
    unpaired = len(base) + len(new) - 2 * len(partners)
    return Alignment(partners, is_best=width == shortest or unpaired < width // 2)


def _features(ops: Sequence[Op], scale: float, codes: dict[Hashable, int]) -> _Features:
    keys = ((op.op, *shapes_of(op)) for op in ops)
    types, inputs, outputs = np.array(
        [[codes.setdefault(key, len(codes)) for key in row] for row in keys], np.int64
    ).T.copy()
    return _Features(types, inputs, outputs, np.log1p([op.cycles * float(scale) for op in ops]))


def _best_path(rows: _Features, columns: _Features, width: int) -> list[tuple[int, int]]:
    """A weighted longest common subsequence. `rows` is the longer side."""
    height, length = len(rows.types), len(columns.types)
    starts = np.clip(np.arange(height) * length // height - width // 2, 0, length - width).tolist()
    best = np.zeros(length + 1, np.int64)
    moves = np.empty((height, width), np.int8)
    for i, start in enumerate(starts):
        end = start + width
        band = slice(start, end)
        best[end] = max(best[end], best[end - 1])  # a column that has just entered the band
        score = (_COUNT_SCORE / (1 + 16 * abs(columns.sizes[band] - rows.sizes[i]))).astype(int)
        score += (columns.inputs[band] == rows.inputs[i]) * _SHAPE_SCORE
        score += (columns.outputs[band] == rows.outputs[i]) * _SHAPE_SCORE + _TYPE_SCORE
        paired = best[band] + score * (columns.types[band] == rows.types[i])
        skipped = best[start + 1 : end + 1]
        moves[i] = paired > skipped
        better = np.maximum(paired, skipped)
        best[start + 1 : end + 1] = reached = np.maximum.accumulate(better)
        moves[i, reached > better] = _SKIP_COLUMN

    path, i, j = [], height - 1, length - 1
    while i >= 0 and j >= 0:
        offset = j - starts[i]
        move = _SKIP_ROW if offset < 0 else _SKIP_COLUMN if offset >= width else moves[i, offset]
        if move == _PAIR:
            path.append((i, j))
        i, j = i - int(move != _SKIP_COLUMN), j - int(move != _SKIP_ROW)
    return path
