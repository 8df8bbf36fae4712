"""Places operators on a line. Only their lengths are measured, never their starts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
    turn: int = 1  # among the rows of its number, which a WHILE's passes and subgraphs share
    caller: str = ""  # the key of the row that includes it

    @property
    def depth(self) -> int:
        return max(0, len(self.path) - 1)

    @property
    def number(self) -> str:
        return "/".join(map(str, self.path))

    @property
    def key(self) -> str:
        """Unlike any other row's: 7, or 3/0, or 3/0:2 for the second row numbered 3/0."""
        return self.number + (f":{self.turn}" if self.turn > 1 else "")


def slices(result: Result) -> list[Slice]:
    """Every operator, each caller before what it calls."""
    turns: Counter[tuple[int, ...]] = Counter()

    def placed(ops: Sequence[Op], caller: Slice) -> Iterator[Slice]:
        start = caller.start
        for op in ops:
            path = (*caller.path, op.index)
            turns[path] += 1
            # A coarse timer can make children outlast their caller, which no viewer can nest.
            end = min(start + op.cycles, caller.end)
            piece = Slice(op, path, start, end, turns[path], caller.key)
            yield piece
            yield from placed(op.children, piece)
            start = end

    whole = Op(index=0, op="", cycles=sum(op.cycles for op in result.ops))
    return list(placed(result.ops, Slice(whole, (), 0, whole.cycles)))


def keyed(result: Result) -> dict[str, Slice]:
    return {piece.key: piece for piece in slices(result)}


def first_keys(pieces: Iterable[Slice]) -> list[str]:
    """Of rows that have one type, with each operator of a loop named once, by its first pass."""
    keys: dict[str, str] = {}
    for piece in pieces:
        keys.setdefault(piece.number, piece.key)
    return list(keys.values())
