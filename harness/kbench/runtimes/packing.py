"""Places buffers in an arena, so that those which are never alive together share their bytes."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

ALIGNMENT = 16


@dataclass(frozen=True)
class Buffer:
    owner: Hashable
    nbytes: int
    first: int
    last: int
    offset: int | None = None  # where its place is already decided


def aligned(nbytes: int, alignment: int = ALIGNMENT) -> int:
    return -(-nbytes // alignment) * alignment


def pack(buffers: list[Buffer]) -> tuple[dict[Hashable, int], int]:
    """Largest first, each at the lowest offset that is free for all its life, as TFLM does."""
    ordered = sorted(buffers, key=lambda buffer: (buffer.offset is None, -buffer.nbytes))
    firsts = np.array([buffer.first for buffer in ordered], np.int32)
    lasts = np.array([buffer.last for buffer in ordered], np.int32)
    spans: list[tuple[int, int]] = []
    for index, buffer in enumerate(ordered):
        offset, size = buffer.offset, aligned(buffer.nbytes)
        if offset is None:
            rivals = (firsts[:index] <= buffer.last) & (lasts[:index] >= buffer.first)
            offset = _lowest_gap(size, [spans[rival] for rival in np.flatnonzero(rivals)])
        spans.append((offset, offset + size))
    offsets = {buffer.owner: span[0] for buffer, span in zip(ordered, spans, strict=True)}
    return offsets, max((end for _, end in spans), default=0)


def _lowest_gap(size: int, taken: list[tuple[int, int]]) -> int:
    offset = 0
    for start, end in sorted(taken):
        if offset + size <= start:
            break
        offset = max(offset, end)
    return offset
