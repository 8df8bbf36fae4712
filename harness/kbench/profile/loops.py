"""Finds the loops in the part of a function that ran."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from kbench.profile.disassembly import Code

_Edges = Mapping[int, list[int]]


def innermost_loops(code: Mapping[int, Code]) -> dict[int | None, list[int]]:
    """The addresses, by the first instruction of the innermost loop around each, or by None."""
    successors, predecessors = _edges(code)
    bodies: defaultdict[int, set[int]] = defaultdict(set)
    order: dict[int, int] = {}
    for last, first in _back_edges(successors, order):
        # What leads to the end without passing the start, and was first reached through the start.
        body, waiting = bodies[first], [last]
        body.add(first)
        while waiting:
            if (pc := waiting.pop()) not in body and order.get(pc, -1) > order[first]:
                body.add(pc)
                waiting += predecessors[pc]
    largest_first = sorted(bodies, key=lambda first: -len(bodies[first]))
    owner = {pc: first for first in largest_first for pc in bodies[first]}
    loops: defaultdict[int | None, list[int]] = defaultdict(list)
    for pc in sorted(code):
        loops[owner.get(pc)].append(pc)
    return loops


def _edges(code: Mapping[int, Code]) -> tuple[_Edges, _Edges]:
    successors = {}
    for pc, each in sorted(code.items()):
        following = (pc + each.length if each.falls_through else None, each.target)
        successors[pc] = [to for to in following if to is not None and to in code]
    # Only a jump through a table can have led to these.
    cases = sorted(code.keys() - {to for each in successors.values() for to in each} - {min(code)})
    predecessors = defaultdict(list)
    for pc, each in code.items():
        if each.mnemonic == "jr":
            successors[pc] = cases
        for to in successors[pc]:
            predecessors[to].append(pc)
    return successors, predecessors


def _back_edges(successors: _Edges, order: dict[int, int]) -> list[tuple[int, int]]:
    """Of a depth-first search, which numbers the instructions in `order`."""
    found = []
    for root in successors:
        if root in order:
            continue
        order[root] = len(order)
        path: dict[int, Iterator[int]] = {root: iter(successors[root])}
        while path:
            pc = next(reversed(path))
            if (to := next(path[pc], None)) is None:
                path.popitem()
            elif to in path:
                found.append((pc, to))
            elif to not in order:
                order[to] = len(order)
                path[to] = iter(successors[to])
    return found
