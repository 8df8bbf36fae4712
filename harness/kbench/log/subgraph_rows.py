"""Puts the rows of called subgraphs under their callers when there is no model to go by.

Nothing marks those rows. But they follow their caller, their ticks fit inside its own, and each
kind of subgraph ends in a known way.
"""

import itertools

from kbench.log.readout import Event
from kbench.model.operator_facts import CALLERS

_MAX_DEPTH = 32  # past any real model, and well within Python's recursion limit
_STEPS_PER_ROW = 50  # a table of nothing but callers must not take for ever
_GIVES_A_CONDITION = (
    "EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL", "LOGICAL_AND", "LOGICAL_NOT",
    "LOGICAL_OR", "NOT_EQUAL", "REDUCE_ALL", "REDUCE_ANY",
)  # fmt: skip


def nest(rows: list[Event | None]) -> list[Event | None]:
    """A caller that has a missing row among its children counts as missing itself."""
    nester = _Nester(rows)
    found, position = [], 0
    while position < len(rows):
        event, position = nester.event(position, 0)
        found.append(event)
    return found


class _Nester:
    def __init__(self, rows: list[Event | None]) -> None:
        self._rows = rows
        self._known: dict[int, tuple[Event | None, int]] = {}
        self._steps_left = _STEPS_PER_ROW * len(rows)

    def event(self, position: int, depth: int) -> tuple[Event | None, int]:
        """The row at `position` with its children, and the position after them."""
        row = self._rows[position]
        if row is None or row.tag not in CALLERS or depth == _MAX_DEPTH:
            return row, position + 1
        if position not in self._known:
            fitting = self._fitting(row, position + 1, depth + 1)
            kept = fitting[: _child_count(row, [event for event, _ in fitting])]
            children = tuple(event for event, _ in kept if event)
            nested = Event(row.tag, row.ticks, children) if len(children) == len(kept) else None
            self._known[position] = nested, kept[-1][1] if kept else position + 1
        return self._known[position]

    def _fitting(self, caller: Event, position: int, depth: int) -> list[tuple[Event | None, int]]:
        found, room = [], caller.ticks
        while position < len(self._rows) and self._steps_left > 0:
            self._steps_left -= 1
            row = self._rows[position]
            if row and (row.ticks > room or row.tag == "CALL_ONCE"):
                break
            event, position = self.event(position, depth)
            found.append((event, position))
            room -= row.ticks if row else 0
        return found


def _child_count(caller: Event, fitting: list[Event | None]) -> int:
    """The caller's own overhead can hide a few small rows that come after its subgraph."""
    tags = [event.tag if event else "" for event in fitting]
    if caller.tag == "CALL_ONCE":  # it only gives variables their first values
        before_reads = itertools.takewhile(lambda tag: tag != "READ_VARIABLE", tags)
        return max(
            (n for n, tag in enumerate(before_reads, 1) if tag == "ASSIGN_VARIABLE"), default=0
        )
    if caller.tag == "WHILE":  # it ends with its condition
        return max(
            (n for n, tag in enumerate(tags, 1) if tag in _GIVES_A_CONDITION), default=len(tags)
        )
    return len(tags)
