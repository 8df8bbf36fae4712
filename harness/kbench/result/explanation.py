"""Where one operator's count went, as the cycle simulator saw it."""

from collections import Counter
from typing import Annotated

from msgspec import Meta, Struct

from kbench.result.call_graph import CallGraph

Count = Annotated[int, Meta(ge=0)]


class Traffic(Struct, frozen=True):
    read: Count
    written: Count


class Stack(Struct, frozen=True):
    functions: Annotated[tuple[str, ...], Meta(min_length=1)]
    cycles: Count


class Line(Struct, frozen=True):
    file: str
    line: Count
    cycles: Count


class Explanation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One run of an operator, with all that it called."""

    cycles: Count
    instructions: Count
    busy: Count | None = None
    stalls: dict[str, Count] = {}
    mix: dict[str, Count] = {}
    events: dict[str, Count] = {}
    traffic: dict[str, Traffic] = {}
    stacks: tuple[Stack, ...] = ()
    lines: tuple[Line, ...] = ()
    cycles_without_line: Count = 0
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
        """The count in each function's own code, largest first."""
        own: Counter[str] = Counter()
        for stack in self.stacks:
            own[stack.functions[-1]] += stack.cycles
        return dict(own.most_common())
