"""Finds the last whole inference in a table, with no model to go by.

A table is taken for repeated inferences only when its tags repeat and so, roughly, do its ticks.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from kbench.log.inference import (
    FEW_TAGS,
    NEARLY_ALL,
    Inference,
    Rows,
    Unusable,
    distance,
    looks_cut,
)
from kbench.log.readout import Event
from kbench.log.subgraph_rows import nest
from kbench.model.operator_facts import CALLERS
from kbench.model.reader import MAX_OPERATORS

Events = list[Event | None]

# How far apart two inferences may be. Layers of one network can share a tag or two, so few tags
# are weak evidence; and a warm-up on hardware has cold caches.
_TIGHT, _ROUGH, _WARM_UP = 0.1, 0.35, 0.6
_ALL_BUT_EXACT = 0.02
_HEAD_ROWS = 4  # fewer come again by chance, in a network's repeated blocks
_TELLING_TICKS = 10_000  # smaller counts can be exactly equal by chance
# These two bound the time that a long table takes.
_SAMPLED_ROWS = 32
_MOST_CANDIDATES = 20
_CURE = "capture it again, or give --model"


def last_inference(rows: Rows, total: int | None = None) -> Inference:
    """`total` is the count of one inference, where the log gives it."""
    events = nest(rows.events)
    notes = []
    if any(event and event.tag in ("IF", "WHILE") for event in events):
        notes.append(
            "Which rows lie inside IF and WHILE was judged from their ticks, so a small operator "
            "after one may be counted inside it. --model makes that exact."
        )
    period = _period(events) if total is None else _period_by_total(events, total)
    if period is None:
        notes += _unfolded_notes(rows, events)
        return Inference(tuple(filter(None, events)), 1, True, False, tuple(notes))

    phase = _phase(rows, events, period)
    if rows.start is None:
        notes.append("Rows were lost or skipped, so the log is taken to end with an inference.")
    if rows.ends_in_mid_line and (last := events[-1]) and looks_cut(last, events[-1 - period]):
        events[-1] = None
    starts = range(phase, len(events) - period + 1, period)
    count = bool(phase) + -(-(len(events) - phase) // period)
    for start in reversed(starts):
        if None not in (chosen := events[start : start + period]):
            is_last = start + period == len(events)
            return Inference(tuple(filter(None, chosen)), count, is_last, True, tuple(notes))
    raise Unusable(
        f"no inference in the table is whole: {rows.loss() or 'it is cut short'}; {_CURE}"
    )


def _phase(rows: Rows, events: Events, period: int) -> int:
    """Where the first inference that begins inside the table begins."""
    if rows.start == 0:
        return 0
    tags = [event.tag if event else "" for event in events[:period]]
    if "CALL_ONCE" in tags:
        return tags.index("CALL_ONCE")
    if rows.start is None or "IF" in tags or "WHILE" in tags:
        return len(events) % period
    return -rows.start % period


def _unfolded_notes(rows: Rows, events: Events) -> list[str]:
    if loss := rows.loss():
        raise Unusable(f"the table is not whole: {loss}; capture it again")
    if len(events) > MAX_OPERATORS:
        raise Unusable(
            f"the table does not repeat, and is past the limit of {MAX_OPERATORS:,} operators"
        )
    tags = [event.tag if event else "" for event in events]
    head_recurs = _recurs(events)
    if tags.count("CALL_ONCE") > 1 or (head_recurs and _recurs(events[::-1])):
        raise Unusable(f"the table holds several inferences that do not line up; {_CURE}")
    if head_recurs:
        return ["The first rows come again later, so this may be more than one inference."]
    half = len(tags) // 2
    if half and tags[:half] == tags[half:]:
        return ["The tags repeat but the ticks do not, so the rows are taken as one inference."]
    return []


def _recurs(events: Events) -> bool:
    """Whether the first few rows come again, all but exactly."""
    head = events[:_HEAD_ROWS]
    tags = [event and event.tag for event in head]
    if len(set(tags)) < 2:
        return False
    return any(
        [event and event.tag for event in events[at : at + _HEAD_ROWS]] == tags
        and distance(head, events[at : at + _HEAD_ROWS]) < _ALL_BUT_EXACT
        for at, event in enumerate(events)
        if at >= _HEAD_ROWS and event and event.tag == tags[0]
    )


def _period_by_total(events: Events, total: int) -> int | None:
    """A total tells a warm-up from the timed inference even when their ticks are far apart."""
    if NEARLY_ALL * total <= sum(event.ticks for event in events if event) <= total and all(events):
        return None
    half = len(events) // 2
    return half if half and len(events) % 2 == 0 and _tags_repeat(events, half) else _period(events)


def _period(events: Events) -> int | None:
    candidates = itertools.islice(_likely_periods(events), _MOST_CANDIDATES)
    return next((period for period in candidates if _repeats(events, period)), None)


def _likely_periods(events: Events) -> Iterator[int]:
    """Tries every period on the last few rows at once, which rules out nearly all of them."""
    codes: dict[str, int] = {}
    tags = np.array([codes.setdefault(e.tag, len(codes)) if e else -1 for e in events], np.int32)
    ticks = np.array([e.ticks if e and e.tag not in CALLERS else 0 for e in events], np.float64)
    periods = np.arange(1, min(len(events), MAX_OPERATORS + 1))
    agrees = np.ones(periods.size, bool)
    apart, size, compared = np.zeros((3, periods.size))
    for row in np.flatnonzero(tags >= 0)[-_SAMPLED_ROWS:]:
        earlier = np.maximum(row - periods, 0)
        known = (periods <= row) & (tags[earlier] >= 0)
        agrees &= ~known | (tags[earlier] == tags[row])
        apart += known * np.abs(ticks[earlier] - ticks[row])
        size += known * np.maximum(ticks[earlier], ticks[row])
        compared += known
    limit = _WARM_UP if len(codes) > FEW_TAGS else 2 * _TIGHT  # loose, as this is only a sample
    yield from periods[agrees & (compared > 0) & (apart <= limit * size)].tolist()


def _tags_repeat(events: Events, period: int) -> bool:
    return all(a.tag == b.tag for a, b in zip(events, events[period:], strict=False) if a and b)


def _repeats(events: Events, period: int) -> bool:
    if not _tags_repeat(events, period):
        return False
    pairs = [(a, b) for a, b in zip(events, events[period:], strict=False) if a and b]
    tags = {a.tag for a, _ in pairs}
    if len(pairs) < period:  # only part of an inference is seen twice, so the evidence must be good
        if _recurs(events[:period]):  # these are several inferences, one of which has lost a row
            return False
        apart = distance(events, events[period:])
        is_exact = apart == 0 and sum(a.ticks for a, _ in pairs) > _TELLING_TICKS
        return (
            "CALL_ONCE" in tags
            or is_exact
            or (len(pairs) > 2 and len(tags) > 1 and apart <= _TIGHT / 2)
        )
    # Layers of one type and shape come close to each other, so a table of near-equal rows with
    # one tag is repeats only if they are exactly equal after the warm-up.
    is_uniform = len(tags) == 1 and len(events) > 2 and _is_near(events, 1, _TIGHT)
    if is_uniform and (
        len(events) == 2 * period or distance(events[period:], events[2 * period :])
    ):
        return distance(events, events[period:]) == 0
    return _is_near(events, period, _ROUGH if len(tags) > FEW_TAGS else _TIGHT)


def _is_near(events: Events, period: int, limit: float) -> bool:
    """Whether each inference is near the next. One in ten may have been interrupted."""
    starts = range(0, len(events) - period, period)
    apart = [distance(events[s : s + period], events[s + period : s + 2 * period]) for s in starts]
    first_limit = _WARM_UP if limit == _ROUGH else limit
    misses = (apart[0] > first_limit) + sum(value > limit for value in apart[1:])
    return misses <= len(apart) // 10
