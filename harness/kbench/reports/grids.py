"""The tables of a result, as cells that HTML and Markdown both show."""

import math

from kbench.base.text import printable
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.reports import numbers, timeline
from kbench.reports.blocks import LAYER, Cell, Column, Grid, figure, filled
from kbench.result.frames import regions_text, shapes, tensor_name
from kbench.result.record import Result
from kbench.result.type_totals import costliest_types

NESTING = "A row such as 3/0 is called by operator 3, whose count already includes it."


def share(cycles: float, result: Result) -> str:
    return numbers.percent(cycles / (result.cycles or math.nan))


def _cost_columns(result: Result) -> list[Column]:
    unit = result.measure.capitalize()
    return [Column(title) for title in (unit, "Share", "MACs", f"{unit} / MAC")]


def _cost_cells(cycles: float, macs: int | None, result: Result) -> list[Cell]:
    return [
        figure(cycles),
        Cell(share(cycles, result), cycles / result.cycles if result.cycles else None, "share"),
        figure(macs or None),
        figure(cycles / macs if macs else None, numbers.ratio),
    ]


def type_grid(result: Result) -> Grid:
    totals: list[tuple[str, int | None, float, int | None]] = [
        (total.op, total.operators, total.cycles, total.macs) for total in costliest_types(result)
    ]
    if result.remainder:
        totals.append(("(no operator)", None, result.remainder, None))
    rows = [
        [Cell(printable(op)), figure(operators), *_cost_cells(cycles, macs, result)]
        for op, operators, cycles, macs in totals
    ]
    return filled([Column("Type", False), Column("Operators"), *_cost_columns(result)], rows)


def operator_grid(result: Result) -> Grid:
    rows = [
        [
            Cell(piece.number, position),
            Cell(printable(piece.op.op), style="nested" if piece.depth else ""),
            Cell(" → ".join(filter(None, shapes(piece.op)))),
            *_cost_cells(piece.op.cycles, piece.op.macs, result),
            figure(numbers.spread_of(piece.op.samples), numbers.spread),
            figure(piece.op.live_bytes),
            Cell(printable(piece.op.kernel or "") if result.kernels != REFERENCE_KERNELS else ""),
            Cell(printable(piece.op.declined or "")),
            Cell(printable(regions_text(piece.op.weights_in))),
            Cell(printable(tensor_name(piece.op)), style="name"),
            Cell(printable(piece.op.name)),
        ]
        for position, piece in enumerate(timeline.slices(result))
    ]
    head = [Column("#"), Column("Operator", False), Column("Shapes", False)]
    tail = [
        Column("Spread"),
        Column("Live bytes"),
        Column("Kernel", False),
        Column("Declined" if result.kernel_stack else "Fell back", False),
        Column("Weights", False),
        Column("Output tensor", False),
        LAYER,
    ]
    return filled([*head, *_cost_columns(result), *tail], rows)
