"""The functions of an explanation as the linker left them, with their lines and their calls."""

from typing import Annotated

from msgspec import Meta, Struct

from kbench.result.counts import Count


class Place(Struct, frozen=True, array_like=True):
    """The count in one function's own code on one line. A function's first place is its start."""

    function: str
    file: str  # empty for code with no line
    line: Count
    cycles: Count


class Call(Struct, frozen=True, array_like=True):
    caller: str | None  # None for an outermost function
    callee: str
    count: Annotated[int, Meta(ge=1)]
    cycles: Count  # with all that it called; in a recursion, the outermost call has them all


class CallGraph(Struct, frozen=True):
    places: tuple[Place, ...]
    calls: tuple[Call, ...]
