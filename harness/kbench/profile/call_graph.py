"""Sums a trace by function and line, and by caller and callee."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from kbench.builder.source_lines import SourceLine
from kbench.profile.trace import Tallies, shared_depth
from kbench.result.call_graph import Call, CallGraph, Place


def call_graph(
    tallies: Tallies, name: Callable[[int], str], lines: Mapping[int, SourceLine]
) -> CallGraph:
    places: Counter[tuple[str, str, int]] = Counter()
    for (path, pc), cycles in sorted(tallies["at"].items(), key=lambda item: item[0][1]):
        places[name(path[-1]), *lines.get(pc, ("", 0))] += cycles
    return CallGraph(
        tuple(Place(*place, cycles) for place, cycles in places.items()),
        tuple(_calls(tallies, name)),
    )


def _calls(tallies: Tallies, name: Callable[[int], str]) -> Iterator[Call]:
    outer = shared_depth(tallies["stack"])
    cycles: Counter[tuple[str | None, str]] = Counter()
    counts: Counter[tuple[str | None, str]] = Counter()
    for stack in {**tallies["stack"], **tallies["calls"]}:
        names = [name(address) for address in stack[outer:]]
        edges = list(zip([None, *names], names, strict=False))
        outermost = {callee: (caller, callee) for caller, callee in reversed(edges)}
        cycles.update(dict.fromkeys(outermost.values(), tallies["stack"][stack]))
        counts.update(dict.fromkeys(edges[-1:], tallies["calls"][stack]))
    for edge in {**cycles, **counts}:
        # A call that was under way when the count began has no entry.
        yield Call(*edge, max(1, counts[edge]), cycles[edge])
