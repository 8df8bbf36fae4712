"""The operators by their cycles above the floor, as cells that every report shows."""

from collections.abc import Sequence
from typing import NamedTuple

from kbench.base.text import printable
from kbench.reports import numbers, timeline
from kbench.reports.blocks import Cell, Column, Grid, figure
from kbench.result.record import Op, Result

TITLE = "How far from the limit"


class Floored(NamedTuple):
    key: str
    op: Op
    floor: int
    position: int  # among `timeline.slices`

    @property
    def above(self) -> int:
        return self.op.cycles - self.floor

    @property
    def reached(self) -> float | None:
        return self.floor / self.op.cycles if self.op.cycles else None


def ranked(result: Result) -> list[Floored]:
    """Farthest first. A caller is left out for what it calls, so that nothing counts twice."""
    found = [
        Floored(piece.key, piece.op, piece.op.floor_cycles, position)
        for position, piece in enumerate(timeline.slices(result))
        if piece.op.floor_cycles is not None
        and all(child.floor_cycles is None for child in piece.op.children)
    ]
    return sorted(found, key=lambda each: -each.above)


def grid(operators: Sequence[Floored]) -> Grid:
    columns = [
        Column("Operator", False),
        *map(Column, ("Cycles", "Floor", "Above", "Reached")),
        Column("Bound by", False),
    ]
    rows = [
        [
            Cell(printable(f"#{each.key} {each.op.op}")),
            *map(figure, (each.op.cycles, each.floor, each.above)),
            figure(each.reached, numbers.percent),
            Cell(each.op.floor_bound or ""),
        ]
        for each in operators
    ]
    return Grid(columns, rows)


def caption(operators: Sequence[Floored], together: str = "Together they are") -> str:
    floor, cycles = sum(each.floor for each in operators), sum(each.op.cycles for each in operators)
    text = (
        "A floor is the least that the core's multipliers and memory allow any kernel. "
        f"{together} {floor:,} modelled cycles"
    )
    text += f", {numbers.percent(floor / cycles)} of the operators' count." if cycles else "."
    if under := [f"#{each.key}" for each in operators if each.above < 0]:
        text += (
            f" Under the floor, so leaving out work that the shapes call for: {', '.join(under)}."
        )
    return text
