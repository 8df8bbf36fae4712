"""Tells operators from the events that people add: before them, around them and inside them."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, replace

from kbench.log import tags
from kbench.log.inference import NEARLY_ALL
from kbench.log.readout import Event
from kbench.model.graph import Model
from kbench.model.operator_facts import CALLERS

_Events = list[Event | None]

_MOST_TAGS_TRIED = 64  # each costs a pass over the table
_MOST_TAGS_NAMED = 8
_MAX_DEPTH = 32


@dataclass(frozen=True)
class Operators:
    events: _Events  # each with the events inside its kernel as children
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    stated_sum: int | None = None  # of a last row that is named as the total


def operators_among(events: _Events, model: Model | None) -> Operators:
    types = {operator.type for _, operator in model.operators()} if model else set()
    own = {t for t in {e.tag for e in events if e} - types if not tags.is_operator(t)}
    if not own:
        return Operators(events)
    last = events[-1]
    stated = last.ticks if last and last.tag in own and tags.TOTAL.fullmatch(last.tag) else None
    outside = _outside(events, own)
    rest = [event for event in events if event is None or event.tag not in outside]
    inner = own - outside if model else _inner(rest, own - outside)
    custom = own - outside - inner
    kept, misfits = _nested(rest, inner)
    nested = {child.tag for event in kept if event for child in event.children}
    notes, doubts = [], []
    if left_out := outside | misfits:
        notes.append(f"Events that are not operators were left out: {_named(left_out)}.")
    if nested and model:
        notes.append(f"Events inside kernels are counted only in their operator: {_named(nested)}.")
    elif nested:
        doubts.append(
            f"Events that fit inside the operator before them are counted only there: "
            f"{_named(inner)}. If one is a custom operator, the total is too low; --model tells."
        )
    if custom:
        notes.append(
            f"Counted as custom operators: {_named(custom)}. If one is an event of your own, "
            "the total is too high; --model tells."
        )
    return Operators(kept, tuple(notes), tuple(doubts), stated)


def _named(found: set[str]) -> str:
    return ", ".join(sorted(found)[:_MOST_TAGS_NAMED])


def _outside(events: _Events, own: set[str]) -> set[str]:
    """Totals, steps of the set-up, and events that span an inference."""
    rows = list(filter(None, events))
    leading = {event.tag for event in itertools.takewhile(lambda e: e.tag in own, rows)}
    found = {tag for tag in own if "::" in tag or tags.TOTAL.fullmatch(tag)}
    found |= {tag for tag in leading if tags.SET_UP.search(tag)}
    for tag in sorted(own - found)[:_MOST_TAGS_TRIED]:
        at = next(n for n, event in enumerate(rows) if event.tag == tag)
        ticks, is_run = rows[at].ticks, bool(tags.WHOLE_RUN.search(tag))
        before = [e.ticks for e in rows[:at] if e.tag not in own]
        following = itertools.takewhile(lambda e, tag=tag: e.tag != tag, rows[at + 1 :])  # type: ignore[misc]
        after = [e.ticks for e in following if e.tag not in own]
        encloses = len(after) > 1 and NEARLY_ALL * ticks <= sum(after) <= ticks
        sums_up = len(before) > 1 and sum(before) == ticks
        if encloses or sums_up or (is_run and 0 < (sum(before) or sum(after)) <= ticks):
            found.add(tag)
    return found


def _inner(events: _Events, unknown: set[str]) -> set[str]:
    """The tags that always fit inside the operator before them, and look as if they belong there.

    A small custom operator fits too, so they must fill most of it, or be named like a function.
    """
    kept, misfits = _nested(events, unknown)
    room: defaultdict[str, int] = defaultdict(int)
    filled: defaultdict[str, int] = defaultdict(int)

    def weigh(event: Event, parent: Event, inside: int) -> None:
        for child in event.children:
            room[child.tag] += parent.ticks
            filled[child.tag] += inside
            weigh(child, parent, inside)

    for event in filter(None, kept):
        weigh(event, event, sum(child.ticks for child in event.children))
    found = {t for t in room.keys() - misfits if t[0].islower() or 2 * filled[t] >= room[t]}
    while misfits := _nested(events, found)[1]:  # what was inside a custom operator may not fit
        found -= misfits
        if len(unknown) > _MOST_TAGS_TRIED:
            return set()
    return found


def _nested(events: _Events, inner: set[str]) -> tuple[_Events, set[str]]:
    """The other rows with the `inner` ones as their children, and the tags of any that fit none."""
    kept: _Events = []
    misfits = set()
    position = 0

    def with_children(event: Event, depth: int, outer_room: int) -> Event:
        nonlocal position
        children, room = [], event.ticks
        while position < len(events) and depth < _MAX_DEPTH:
            row = events[position]
            # A row that fits beside this event is taken to be beside it, not inside.
            if row is None or row.tag not in inner or not outer_room < row.ticks <= room:
                break
            position += 1
            room -= row.ticks
            children.append(with_children(row, depth + 1, max(room, outer_room)))
        return replace(event, children=tuple(children)) if children else event

    while position < len(events):
        event = events[position]
        position += 1
        if event is None or event.tag in CALLERS:
            kept.append(event)
        elif event.tag not in inner:
            kept.append(with_children(event, 0, -1))
        elif not kept or kept[-1]:  # after a lost row, there is no telling
            misfits.add(event.tag)
    return kept, misfits
