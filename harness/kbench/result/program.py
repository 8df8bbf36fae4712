"""What a result of `kbench sim` says of the program, and of the part of it that was counted."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from kbench.base.measures import Measure
from kbench.result.counts import Count

Stop = Literal["halt", "until", "wfi", "loop", "poll", "timeout"]

_STOPS = {
    "halt": "its halt",
    "wfi": "wfi",
    "loop": "an endless loop",
    "poll": "a loop that waits for memory to change",
    "timeout": "the timeout",
}


def ending_words(stop: Stop, function: str | None, until: str | None) -> str:
    if stop == "until":
        return str(until)
    return _STOPS[stop] + (f" in {function}" if function and stop != "halt" else "")


class Program(Struct, frozen=True, kw_only=True):
    name: str
    sha256: str
    start: str | None = None  # as --from named it
    until: str | None = None
    stop: Stop
    pc: Count
    function: str | None = None  # in which it stopped
    instructions: Count
    status: Count = 0  # what it reported through `tohost`
    words: dict[str, tuple[Count, ...]] = {}  # what --print asked for
    log_cycles: Count | Annotated[float, Meta(ge=0)] | None = None  # of one inference, by its log
    log_measure: Measure | None = None  # the unit of that, and of the operators

    @property
    def is_timed_out(self) -> bool:
        return self.stop == "timeout"

    @property
    def has_ended_badly(self) -> bool:
        return self.is_timed_out or bool(self.status)

    @property
    def ending(self) -> str:
        return ending_words(self.stop, self.function, self.until)

    @property
    def span(self) -> str:
        return f"from {self.start or 'reset'} to {self.ending}"
