"""Which runs of a sweep can be set against each other, and the best of each such group."""

from collections.abc import Sequence
from typing import NamedTuple

from kbench.result.record import Result
from kbench.sweeps.rows import Row

_CHOOSE_WORK = ("signature", "only")  # the options that run different parts of a model


class Ranking(NamedTuple):
    """The runs of one model, or one part of it, in one measure."""

    subject: str
    measure: str
    costs: Sequence[tuple[Row, Result, float]]  # of the runs that may win, the least first
    by_time: bool  # their clocks differ, so a cost is in seconds and not in the measure
    left_out: int

    @property
    def best(self) -> list[Row]:
        """Several if they tie."""
        return [row for row, _, cost in self.costs if cost == self.costs[0][2]]


def rankings(rows: Sequence[Row]) -> list[Ranking]:
    """A run with no rival is in none."""
    groups: dict[tuple[str, str], list[tuple[Row, Result]]] = {}
    for row in rows:
        if row.result:
            parts = (f"{key} {row.options[key]}" for key in _CHOOSE_WORK if row.options.get(key))
            subject = ", ".join([row.model, *parts])
            groups.setdefault((subject, row.result.measure), []).append((row, row.result))
    found = [_ranking(*key, runs) for key, runs in groups.items() if len(runs) > 1]
    return [ranking for ranking in found if ranking.costs]


def _ranking(subject: str, measure: str, runs: Sequence[tuple[Row, Result]]) -> Ranking:
    sound = [(row, result) for row, result in runs if row.may_win]
    clocks = {result.clock_hz for _, result in sound}
    by_time = len(clocks) > 1 and None not in clocks
    costs = [
        (row, result, result.cycles / result.clock_hz)
        if by_time and result.clock_hz
        else (row, result, result.cycles)
        for row, result in sound
    ]
    costs.sort(key=lambda each: each[2])
    return Ranking(subject, measure, costs, by_time, len(runs) - len(sound))
