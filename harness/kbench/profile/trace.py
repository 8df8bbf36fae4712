"""Asks for the simulator's trace and sums it by profiled event. See sim/trace/tracer.h."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from kbench.builder.elf import Elf

_FILE = "trace"
_BEGIN, _END = "_ZN6kbench8Profiler5BeginEPKc", "_ZN6kbench8Profiler3EndEv"

Tallies = defaultdict[str, Counter[Any]]  # by the trace's key, and then by the line's label


def _no_tallies() -> Tallies:
    return defaultdict(Counter)


@dataclass(frozen=True)
class TracedEvent:
    """From the profiler's reading of the clock in Begin to that in End."""

    tallies: Tallies = field(default_factory=_no_tallies)
    children: list["TracedEvent"] = field(default_factory=list)

    @property
    def cycles(self) -> int:
        return self.tallies["spent"].total()


@dataclass(frozen=True)
class Trace:
    events: Sequence[TracedEvent]  # the outermost, the profiler's calibration among them
    functions: frozenset[int]  # the address of each that ran while it was traced


def shared_depth(stacks: Iterable[tuple[int, ...]]) -> int:
    """How many frames lie outside the innermost function that was there all the while."""
    shared = takewhile(lambda level: len(set(level)) == 1, zip(*stacks, strict=False))
    return max(0, len(list(shared)) - 1)


def job_lines(elf: Elf, from_reset: bool = False, is_brief: bool = False) -> list[str]:
    """A brief trace has call stacks, but not the count of each instruction."""
    functions = sorted({(s.address, s.size) for s in elf.symbols() if s.is_function and s.size})
    return [
        f"trace {elf.entry if from_reset else elf.symbol(_BEGIN).address} {_FILE}",
        *(["brief"] if is_brief else []),
        *(f"function {address} {size}" for address, size in functions),
    ]


def read_trace(folder: Path, elf: Elf) -> Trace:
    addresses = {symbol.name: symbol.address for symbol in elf.symbols()}
    begin, end = addresses.get(_BEGIN, -1), addresses.get(_END, -1)  # only a profile has them
    functions: set[int] = set()
    whole = TracedEvent()
    open_events = [whole]
    with (folder / _FILE).open() as lines:
        for tallies, caller in _intervals(lines):
            functions.update(*tallies["stack"])
            for event in open_events[1:]:
                for key, tally in tallies.items():
                    event.tallies[key].update(tally)
            if caller == begin:
                open_events[-1].children.append(event := TracedEvent())
                open_events.append(event)
            elif caller == end and len(open_events) > 1:
                open_events.pop()
    return Trace(whole.children, frozenset(functions))


def read_whole(folder: Path) -> TracedEvent:
    """What a job with the key `whole` counted."""
    with (folder / _FILE).open() as lines:
        *_, (tallies, _) = _intervals(lines)
    return TracedEvent(tallies)


def _intervals(lines: Iterable[str]) -> Iterator[tuple[Tallies, int | None]]:
    """Each with the function whose reading of the clock ended it."""
    tallies, last, last_caller, last_calls = _no_tallies(), _no_tallies(), None, None
    path: tuple[int, ...] = ()
    for line in lines:
        key, first, *rest = line.split()
        if key == "cut":
            # When the low word wraps, one call reads the clock twice and keeps the second.
            yield last, None if rest == last_calls else last_caller
            tallies, last, last_caller, last_calls = _no_tallies(), tallies, int(first), rest
        elif key in ("stack", "calls"):
            tallies[key][tuple(map(int, reversed(rest)))] += int(first)
        elif key == "path":  # from the outermost: a return address, and the function called there
            path = tuple(map(int, [*reversed(rest), first]))
        elif key == "custom":
            for position, count in enumerate(rest):
                tallies[key][int(first), position] = int(count)
        elif key == "at":
            tallies[key][path, int(first)] = int(rest[0])
        else:
            tallies[key][int(first) if first.isdigit() else first] = int(rest[0])
    yield last, last_caller
