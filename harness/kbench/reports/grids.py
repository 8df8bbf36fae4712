"""The tables of a result, as cells that HTML and Markdown both show."""

import math

from kbench.base.text import printable
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.reports import numbers, timeline
from kbench.reports.blocks import LAYER, OPERATOR, Cell, Column, Grid, figure, filled
from kbench.result.frames import counter_names, regions_text, shapes, tensor_name
from kbench.result.record import Result
from kbench.result.type_totals import costliest_types

NESTING = "A row such as 3/0 is called by operator 3, whose count already includes it."


def share(cycles: float, result: Result) -> str:
    return numbers.percent(cycles / (result.cycles or math.nan))


def share_cell(cycles: float, result: Result) -> Cell:
    return Cell(share(cycles, result), cycles / result.cycles if result.cycles else None, "share")


def _cost_columns(result: Result) -> list[Column]:
    unit = result.measure.capitalize()
    summed = (Column(title, summed=True) for title in (unit, "Share", "MACs"))
    return [*summed, Column(f"{unit} / MAC")]


def _cost_cells(cycles: float, macs: int | None, result: Result) -> list[Cell]:
    return [
        figure(cycles),
        share_cell(cycles, result),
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
    return filled(
        [Column("Type", False), Column("Operators", summed=True), *_cost_columns(result)], rows
    )


def counter_grid(result: Result) -> Grid:
    """The further counters alone, for where the table of operators has no room for them."""
    names = counter_names(result.ops)
    rows = [
        [Cell(str(op.index)), Cell(printable(op.op)), *(figure(op.counters.get(n)) for n in names)]
        for op in result.ops
    ]
    totals = (figure(sum(op.counters.get(name, 0) for op in result.ops)) for name in names)
    columns = [Column("#"), Column("Operator", False), *(Column(printable(n)) for n in names)]
    return Grid(columns, [*rows, [Cell(""), Cell("All operators"), *totals]])


def operator_grid(result: Result) -> Grid:
    counters = counter_names(result.ops)
    rows = [
        [
            Cell(piece.key, position, layer=piece.key),
            Cell(printable(piece.op.op), style="nested" if piece.depth else ""),
            Cell(" → ".join(filter(None, shapes(piece.op)))),
            *_cost_cells(piece.op.cycles, piece.op.macs, result),
            *(figure(piece.op.counters.get(name)) for name in counters),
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
    head = [Column("#"), OPERATOR, Column("Shapes", False)]
    tail = [
        *(Column(printable(name), summed=True) for name in counters),
        Column("Spread"),
        Column("Live bytes"),
        Column("Kernel", False),
        Column("Declined" if result.kernel_stack else "Fell back", False),
        Column("Weights", False),
        Column("Output tensor", False),
        LAYER,
    ]
    return filled([*head, *_cost_columns(result), *tail], rows)
