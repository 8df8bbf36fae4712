"""Gives each operator its part of the trace, once that is shown to be the count in the log."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from kbench.builder.elf import Elf
from kbench.builder.symbol_names import readable
from kbench.profile.call_graph import call_graph
from kbench.profile.inlining import code_addresses, inlined_functions, stacks_with_inlined
from kbench.profile.listings import Listings
from kbench.profile.trace import TracedEvent, shared_depth
from kbench.result.explanation import CustomUse, Explanation, Line, Stack, Traffic
from kbench.result.record import Op
from kbench.target.spec import Target

CALIBRATION_EVENTS = 2
_KEPT_LINES = 10
_UNTIMED = (
    "This target has no timing model, so --explain counts instructions and shows no stalls. "
    "A coralnpu target has them."
)
_ONE_INFERENCE = "Each operator is explained by the inference in which its count was the median"


class TraceMismatch(Exception):
    """What the simulator saw is not what the firmware reported."""


def explained(
    ops: Sequence[Op], inference_count: int, trace: Sequence[TracedEvent], elf: Elf, target: Target
) -> tuple[tuple[Op, ...], list[str]]:
    """The operators with their explanations, and notes on those."""
    events, count = trace[CALIBRATION_EVENTS:], len(ops)
    if len(events) != count * inference_count:
        raise TraceMismatch(f"it has {len(events):,} operators")
    if not events:
        return (), ["There are no operators to explain."]
    inferences = [events[start : start + count] for start in range(0, len(events), count)]
    notes = _timing_notes(target)
    if inference_count > 1:
        notes.append(_ONE_INFERENCE + ("." if inference_count % 2 else ", or the next below it."))
    return tuple(_explained(ops, inferences, _Describer(elf, target, events))), notes


def explained_whole(
    event: TracedEvent, cycles: int, elf: Elf, target: Target
) -> tuple[Explanation, list[str]]:
    """Of a whole program, which the simulator counted as `cycles`."""
    if event.cycles != cycles:
        raise TraceMismatch(f"it has {event.cycles:,}, not {cycles:,}")
    return _Describer(elf, target, [event]).describe(event), _timing_notes(target)


def _timing_notes(target: Target) -> list[str]:
    return [_UNTIMED] if target.timing is None else []


def _explained(
    ops: Sequence[Op], inferences: Sequence[Sequence[TracedEvent]], describer: "_Describer"
) -> Iterator[Op]:
    if any(len(events) != len(ops) for events in inferences):
        raise TraceMismatch("its operators nest differently")
    for op, *runs in zip(ops, *inferences, strict=True):
        traced, logged = tuple(run.cycles for run in runs), op.samples or (op.cycles,)
        if traced != logged:
            raise TraceMismatch(f"operator {op.index} ({op.op}) has {traced}, not {logged}")
        middle = runs[traced.index(statistics.median_low(traced))]
        # Rows that differed between inferences have no samples, and are the middle one's.
        callers = runs if all(child.samples for child in op.children) and op.children else [middle]
        children = _explained(op.children, [run.children for run in callers], describer)
        yield replace(op, explanation=describer.describe(middle), children=tuple(children))


class _Describer:
    """Puts names to the addresses and numbers in a trace."""

    def __init__(self, elf: Elf, target: Target, events: Sequence[TracedEvent]) -> None:
        self._is_timed = target.timing is not None
        self._regions = dict(enumerate(region.name for region in target.memory))
        self._units = [unit.title for unit in target.custom_units]
        self._registers = "(devices)" if target.device else "(console)"
        executed = {pc for event in events for pc in event.tallies["ran"]}
        self._lines = elf.source_lines(executed)
        self._name = function_namer(elf)
        places = {place for event in events for place in event.tallies["at"]}
        self._inlined = inlined_functions(elf, code_addresses(places))
        self._listings = Listings(elf, target, self._lines, self._name)

    def describe(self, event: TracedEvent) -> Explanation:
        tallies = event.tallies
        if not event.cycles == tallies["pc"].total() == tallies["at"].total():
            raise TraceMismatch("its own sums differ")
        stalls = dict(tallies["spent"].most_common())
        busy = stalls.pop("busy", 0)
        read, written = tallies["read"], tallies["written"]
        lines: Counter[tuple[str, int]] = Counter()
        for pc in tallies["pc"].keys() & self._lines.keys():
            lines[self._lines[pc]] += tallies["pc"][pc]
        hottest = sorted(lines, key=lambda line: (-lines[line], line))[:_KEPT_LINES]
        return Explanation(
            cycles=event.cycles,
            instructions=tallies["mix"].total(),
            busy=busy if self._is_timed else None,
            stalls=stalls,
            mix=dict(tallies["mix"].most_common()),
            events=dict(sorted(tallies["event"].items())),
            custom={
                title: CustomUse(*(tallies["custom"][number, field] for field in range(3)))
                for number, title in enumerate(self._units)
                if tallies["custom"][number, 0]
            },
            traffic={
                self._regions.get(region, self._registers): Traffic(read[region], written[region])
                for region in sorted(read.keys() | written.keys())
            },
            stacks=stacks_with_inlined(tallies["at"], self._name, self._inlined),
            lines=tuple(Line(*line, lines[line]) for line in hottest),
            cycles_without_line=event.cycles - lines.total(),
            loops=self._listings.hot_loops(tallies),
            call_graph=call_graph(tallies, self._name, self._lines),
        )


def function_namer(elf: Elf) -> Callable[[int], str]:
    # Of several names for one function, the shortest is the one that people know.
    by_length = sorted(elf.symbols(), key=lambda symbol: -len(symbol.name))
    symbols = {s.address: s.name for s in by_length if s.is_function}
    return cache(lambda address: readable(symbols.get(address, "(no symbol)")))


def named_stacks(
    traced: Mapping[tuple[int, ...], int], name: Callable[[int], str]
) -> tuple[Stack, ...]:
    """They start at the innermost function that was there all the while."""
    outer = shared_depth(traced)
    named: Counter[tuple[str, ...]] = Counter()
    for addresses, cycles in traced.items():
        named[tuple(map(name, addresses[outer:]))] += cycles
    return tuple(Stack(*pair) for pair in named.most_common())
