"""What --explain found in one layer, as the parts of its report."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kbench.base.text import printable
from kbench.reports import explanation_grids, loop_grids, numbers, stall_causes, timeline
from kbench.reports.blocks import Cell, Column, Grid, figure, filled
from kbench.reports.explanation_grids import Explained
from kbench.result.explanation import Explanation, Loop
from kbench.result.record import Op, Result


class Part(NamedTuple):
    kind: str
    title: str
    grid: Grid
    caption: str = ""
    loop: Loop | None = None  # that the grid lists, for a format that lays it out in its own way
    is_ranked: bool = False  # the costliest rows come first, and the last matter little


def explanation_parts(why: Explanation, cost: int, result: Result) -> Iterator[Part]:
    """`cost` is the layer's count in the profile. Some of the parts may have no rows."""
    unit = result.measure.capitalize()
    traced = "" if why.cycles == cost else f"Shares are of the traced run's {why.cycles:,}."
    if why.busy is not None:
        cpi = why.cycles_per_instruction
        each = f" at {numbers.ratio(cpi)} cycles each" if cpi else ""
        caption = f"It ran {why.instructions:,} instructions{each}. {traced}".strip()
        yield Part("stalls", "Where the cycles went", _stall_grid(why, unit), caption)
    # These two grids leave out the columns that name an operator, when it has no place.
    alone = [Explained(0, timeline.Slice(Op(index=0, op="", cycles=0), (), 0, 0), why)]
    if (custom := explanation_grids.custom_grid(alone)) and custom.columns:
        yield Part("custom", "Custom hardware", custom, explanation_grids.CUSTOM_CAPTION)
    if (units := explanation_grids.unit_grid(alone)) and units.columns:
        yield Part("units", "Caches and engines", units, explanation_grids.UNITS_CAPTION)
    if (mix := explanation_grids.mix_grid(alone)).columns:
        yield Part("mix", "Instruction mix", mix)
    yield Part("traffic", "Bytes moved", explanation_grids.traffic_grid(alone))
    functions = _place_grid("Function", why.functions, why.cycles, unit)
    yield Part("functions", "Functions", functions, traced, is_ranked=True)
    lines = _place_grid("Line", explanation_grids.lines_of(why), why.cycles, unit)
    yield Part("lines", "Lines", lines, is_ranked=True)
    for number, loop in enumerate(why.loops, 1):
        yield _loop_part(number, loop, why.cycles, result.measure)


def _cost(cycles: int, whole: int) -> list[Cell]:
    share = cycles / whole if whole else None
    return [figure(cycles), figure(share, numbers.percent)._replace(style="share")]


def _stall_grid(why: Explanation, unit: str) -> Grid:
    stalls = sorted(why.stalls.items(), key=lambda pair: -pair[1])
    spent = [("Busy", why.busy or 0), *((stall_causes.advice(c), n) for c, n in stalls if n)]
    rows = [[*_cost(cycles, why.cycles), Cell(text)] for text, cycles in spent]
    return filled([Column(unit), Column("Share"), Column("Spent", False)], rows)


def _place_grid(title: str, places: Mapping[str, int], whole: int, unit: str) -> Grid:
    rows = [[*_cost(n, whole), Cell(printable(name), style="code")] for name, n in places.items()]
    return filled([Column(unit), Column("Share"), Column(title, False)], rows)


def _loop_part(number: int, loop: Loop, whole: int, measure: str) -> Part:
    share = numbers.percent(loop.cycles / (whole or 1))
    title = (
        f"Loop {number}: {share}, {loop.passes:,} passes in {loop.function}"
        if loop.passes
        else f"Code outside any loop: {share}, in {loop.function}"
    )
    # A count of instructions would repeat the executions.
    rows = loop_grids.listing_rows(loop, with_counts=measure != "instructions")
    columns = loop_grids.listing_columns(measure)
    caption = f"The cheapest {loop.omitted:,} of its instructions were not kept."
    return Part("loop", printable(title), filled(columns, rows), caption * bool(loop.omitted), loop)
