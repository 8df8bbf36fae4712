"""Lays out a scatter plot with logarithmic axes. Places are percentages of the plot's sides."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from kbench.reports.numbers import brief

_MARGIN = 0.2  # in decades; enough that every axis has a tick
_FEW_DECADES = 3


class Mark(NamedTuple):
    x: float
    y: float
    colour: str
    title: str
    link: str


class Scatter(NamedTuple):
    marks: Sequence[Mark]
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]


class _Axis:
    def __init__(self, values: Sequence[float]) -> None:
        self._low = math.log10(min(values)) - _MARGIN
        self._high = math.log10(max(values)) + _MARGIN

    def place(self, value: float) -> float:
        return round(100 * (math.log10(value) - self._low) / (self._high - self._low), 2)

    def ticks(self) -> list[tuple[float, str]]:
        steps = (1, 2, 5) if self._high - self._low < _FEW_DECADES else (1,)
        powers = range(math.floor(self._low), math.ceil(self._high))
        values = [step * 10**power for power in powers for step in steps]
        return [(place, brief(v)) for v in values if 0 <= (place := self.place(v)) <= 100]


def scatter(marks: Sequence[Mark]) -> Scatter:
    """Every coordinate must be above zero."""
    x, y = _Axis([mark.x for mark in marks]), _Axis([mark.y for mark in marks])
    placed = [mark._replace(x=x.place(mark.x), y=y.place(mark.y)) for mark in marks]
    return Scatter(placed, x.ticks(), y.ticks())
