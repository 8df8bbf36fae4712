"""Sums a trace by function and line, and by caller and callee."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile

from kbench.builder.source_lines import SourceLine
from kbench.profile.trace import Tallies
from kbench.result.call_graph import Call, CallGraph, Place

_NO_FUNCTION = 1  # as in sim/trace/call_stack.h


def call_graph(
    tallies: Tallies,
    functions: Sequence[tuple[int, int]],
    name: Callable[[int], str],
    lines: Mapping[int, SourceLine],
) -> CallGraph:
    """`functions` are the addresses and sizes that the simulator was given, in that order."""
    places: Counter[tuple[str, str, int]] = Counter()
    for pc, cycles in sorted(tallies["pc"].items()):
        places[name(_function_at(pc, functions)), *lines.get(pc, ("", 0))] += cycles
    return CallGraph(
        tuple(Place(*place, cycles) for place, cycles in places.items()),
        tuple(_calls(tallies, name)),
    )


def shared_depth(stacks: Sequence[tuple[int, ...]]) -> int:
    """How many frames lie outside the innermost function that was there all the while."""
    shared = takewhile(lambda level: len(set(level)) == 1, zip(*stacks, strict=False))
    return max(0, len(list(shared)) - 1)


def _function_at(pc: int, functions: Sequence[tuple[int, int]]) -> int:
    earlier = reversed(range(bisect_right(functions, (pc, 2**32))))
    return next((functions[i][0] for i in earlier if pc < sum(functions[i])), _NO_FUNCTION)


def _calls(tallies: Tallies, name: Callable[[int], str]) -> Iterator[Call]:
    outer = shared_depth(list(tallies["stack"]))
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
