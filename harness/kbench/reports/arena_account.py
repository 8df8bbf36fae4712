"""Says what every byte of the arena is for, at the moment when it is fullest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from kbench.result.arena_map import ArenaMap, Block

PADDING, GAPS = "padding", "gaps"


@dataclass(frozen=True)
class Account:
    time: float
    parts: dict[str, int]  # by kind of block, PADDING and GAPS; they sum to the map's size


def account(arena: ArenaMap) -> Account:
    """A subgraph that has space of its own counts as all that space, whatever lies in it."""
    apart = {block.subgraph for block in arena.blocks if block.kind == "subgraph"}
    blocks = [
        block
        for block in arena.blocks
        if block.kind not in ("tensor", "scratch") or block.subgraph not in apart
    ]
    time = _fullest_time(blocks, arena.alignment)
    alive = sorted((b.offset, b.nbytes, b.kind) for b in blocks if b.start <= time < b.end)
    parts: Counter[str] = Counter()
    reached = padded = 0
    for offset, nbytes, kind in (*alive, (arena.size, 0, GAPS)):
        # An offline plan may lay one block over another, and then their bytes count once.
        between = max(offset - reached, 0)
        padding = min(between, padded - reached)
        parts[PADDING] += padding
        parts[GAPS] += between - padding
        parts[kind] += max(offset + nbytes - max(offset, reached), 0)
        reached = max(reached, offset + nbytes)
        padded = max(padded, offset + _padded(nbytes, arena.alignment))
    return Account(time, dict(+parts))


def _padded(nbytes: int, alignment: int) -> int:
    return nbytes + -nbytes % alignment


def _fullest_time(blocks: Sequence[Block], alignment: int) -> float:
    changes: dict[float, int] = {0: 0}
    for block in blocks:
        for time, sign in ((block.start, 1), (block.end, -1)):
            changes[time] = changes.get(time, 0) + sign * _padded(block.nbytes, alignment)
    times = sorted(changes)
    levels = list(accumulate(changes[time] for time in times))
    return times[levels.index(max(levels))]
