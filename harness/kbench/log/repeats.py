"""Merges the profiles of several inferences into one, whose rows have samples."""

import statistics
from collections.abc import Sequence

from kbench.log.readout import Event

_Profile = tuple[Event, ...]


def merged(profiles: Sequence[_Profile]) -> _Profile:
    """Raises ValueError unless all have the same operators at the top."""
    if len(profiles) < 2:
        return profiles[0] if profiles else ()
    if not _line_up(profiles):
        raise ValueError("the inferences have different operators")
    return tuple(_merged_row(row) for row in zip(*profiles, strict=True))


def _line_up(profiles: Sequence[_Profile]) -> bool:
    return len({tuple(event.tag for event in profile) for profile in profiles}) == 1


def _merged_row(events: Sequence[Event]) -> Event:
    samples = tuple(event.ticks for event in events)
    called = [event.children for event in events]
    # A loop may turn more often in one inference than in another. The middle one then stands.
    middle = samples.index(statistics.median_low(samples))
    children = merged(called) if _line_up(called) else called[middle]
    median = (samples[middle] + statistics.median_high(samples)) // 2
    return Event(events[0].tag, median, children, samples)
