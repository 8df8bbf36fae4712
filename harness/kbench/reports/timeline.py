"""Places operators on a line. Only their lengths are measured, never their starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbench.result.record import Op, Result

LAYOUT = (
    "Starts are not measured: operators are laid end to end, "
    "and a called subgraph starts with its caller."
)
ONLY_TYPES = "The log has only a sum for each type of operator, so their order is not known."
NO_OPERATORS = "This result has no operators. Run with --profile to time each of them."


@dataclass(frozen=True)
class Slice:
    op: Op
    path: tuple[int, ...]  # the indices of its callers, then its own; a whole program has none
    start: int
    end: int

    @property
    def depth(self) -> int:
        return max(0, len(self.path) - 1)

    @property
    def number(self) -> str:
        return "/".join(map(str, self.path))


def slices(result: Result) -> list[Slice]:
    """Every operator, each caller before what it calls."""
    return list(_placed(result.ops, (), 0, sum(op.cycles for op in result.ops)))


def _placed(ops: Sequence[Op], callers: tuple[int, ...], start: int, limit: int) -> Iterator[Slice]:
    for op in ops:
        # A coarse timer can make children outlast their caller, which no viewer can nest.
        placed = Slice(op, (*callers, op.index), start, min(start + op.cycles, limit))
        yield placed
        yield from _placed(op.children, placed.path, start, placed.end)
        start = placed.end
