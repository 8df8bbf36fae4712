"""The times of a sweep's runs, for those that have a clock."""

from collections.abc import Sequence

from kbench.reports import summary
from kbench.sweeps.rows import Row

TITLES = ("Time", "Clock")  # last in a table, so that no other column moves


def time_cells(row: Row) -> tuple[str, str]:
    if not (row.result and row.result.clock_hz):
        return "", ""
    return summary.duration(row.result), summary.clock(row.result)


def time_words(row: Row) -> str:
    return " at ".join(filter(None, time_cells(row)))


def time_notes(rows: Sequence[Row]) -> list[str]:
    """What the times assume, where a count is not of the core's own cycles."""
    timed = dict.fromkeys(row.result.measure for row in rows if row.result and row.result.clock_hz)
    return [
        f"A time from {measure} is what one inference takes{assumption}."
        for measure in timed
        if (assumption := summary.TIME_ASSUMES[measure])
    ]
