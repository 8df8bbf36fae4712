"""Where one operator's count went, as the cycle simulator saw it."""

from collections import Counter
from typing import Annotated, Literal

from msgspec import Meta, Struct

from kbench.result.call_graph import CallGraph
from kbench.result.counts import Count


class Traffic(Struct, frozen=True):
    read: Count
    written: Count


class CustomUse(Struct, frozen=True):
    """Of one custom instruction or device, by what its model said."""

    calls: Count
    cycles: Count  # for which the calls took the core, with the first of each
    work_cycles: Count  # of the work that they began, during which the core could run on


class Stack(Struct, frozen=True, omit_defaults=True):
    functions: Annotated[tuple[str, ...], Meta(min_length=1)]
    cycles: Count
    inlined: tuple[Count, ...] = ()  # the positions in `functions` of those that were not called

    @property
    def called(self) -> tuple[str, ...]:
        """The functions that have code of their own."""
        kept = (name for at, name in enumerate(self.functions) if at not in self.inlined)
        return tuple(kept) or self.functions[:1]


class Line(Struct, frozen=True):
    file: str
    line: Count
    cycles: Count


class Instruction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Its cycles are the idle ones before it, and the one it dispatched in, if it was the first."""

    address: Count
    text: str
    executions: Count
    cycles: Count
    stalls: dict[str, Count] = {}
    file: str | None = None
    line: Count | None = None
    spill: Literal["store", "reload"] | None = None


class Loop(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Without the loops inside it and the functions that it calls."""

    function: str
    cycles: Count
    passes: Count | None = None  # None for the code of a function that lies in none of its loops
    instructions: tuple[Instruction, ...]
    omitted: Count = 0  # the cheapest instructions of a long loop, whose cycles still count
    source: dict[str, str] = {}  # the text of each FILE:LINE that could be read


class Explanation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One run of an operator, with all that it called."""

    cycles: Count
    instructions: Count
    busy: Count | None = None
    stalls: dict[str, Count] = {}
    mix: dict[str, Count] = {}
    events: dict[str, Count] = {}
    custom: dict[str, CustomUse] = {}
    traffic: dict[str, Traffic] = {}
    stacks: tuple[Stack, ...] = ()
    lines: tuple[Line, ...] = ()
    cycles_without_line: Count = 0
    loops: tuple[Loop, ...] = ()
    call_graph: CallGraph | None = None

    @property
    def cycles_per_instruction(self) -> float | None:
        """None without a timing model."""
        is_known = self.busy is not None and self.instructions
        return self.cycles / self.instructions if is_known else None

    @property
    def vector_share(self) -> float:
        """Of the instructions."""
        return self.mix.get("vector", 0) / (self.instructions or 1)

    @property
    def functions(self) -> dict[str, int]:
        """The count in each function's own code, with what was inlined into it, largest first."""
        own: Counter[str] = Counter()
        for stack in self.stacks:
            own[stack.called[-1]] += stack.cycles
        return dict(own.most_common())
