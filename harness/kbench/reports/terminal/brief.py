"""A result for someone at a terminal: the answer first, and about one screen in all."""

import textwrap
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from kbench.base.text import printable
from kbench.reports import digest, grids, summary
from kbench.reports.blocks import LAYER, Grid
from kbench.reports.terminal.explanation import brief_explanation_lines
from kbench.reports.terminal.operators import MIN_WIDTH
from kbench.reports.terminal.result import closing_lines, counter_lines, fact_lines
from kbench.reports.terminal.table import Overflow, fit, hanging_lines
from kbench.result.record import Result

_SPARED = (digest.SHAPES, digest.FLOOR)  # they give way to layers' names, in this order
_MIN_TEXT_WIDTH = 10


def print_brief(result: Result, console: Console) -> None:
    width, profile = max(console.width, MIN_WIDTH), result.inference
    lines = [Text(printable(summary.title(result)), "bold")]
    lines += fact_lines(digest.facts(result), width, result.outputs)
    if result.ops:
        lines += [Text(), *_operator_lines(profile, width, console.options.ascii_only)]
        for remark in digest.remarks(profile):
            lines += [Text(line, "yellow") for line in hanging_lines(remark, width)]
        for caption in digest.captions(profile):
            lines += [Text(line, "dim") for line in textwrap.wrap(caption, width)]
        lines += _counter_lines(profile, width)
    lines += brief_explanation_lines(result, width)
    lines += [Text(), *closing_lines(result, width), Text(_more(result), "dim")]
    console.print(Text("\n").join(lines), soft_wrap=True)


def _operator_lines(result: Result, width: int, ascii_only: bool) -> Iterator[Text]:
    grid = digest.operator_grid(result)
    if ascii_only:
        rows = [[c._replace(text=c.text.replace("→", ">")) for c in row] for row in grid.rows]
        grid = Grid(grid.columns, rows)
    for column in _SPARED if LAYER in grid.columns else _SPARED[1:]:
        if fit(grid, width, gap=1).spare < 0:
            grid = grid.without(column)
    gap = 1 if fit(grid, width, gap=2).spare < 0 else 2
    return fit(grid, width, gap, Overflow.WRAP, _MIN_TEXT_WIDTH, cell_len).table(grid)


def _counter_lines(result: Result, width: int) -> Iterator[Text]:
    if any(op.counters for op in result.ops):
        grid, shown = grids.counter_grid(result), digest.shown_operators(result)
        rows = [row for row in grid.rows if row[0].text in ("", *shown)]
        yield from counter_lines(Grid(grid.columns, rows), width)


def _more(result: Result) -> str:
    if not result.ops or result.ops_are_types:
        return "--all shows the rest."
    costliest = max(result.ops, key=lambda op: op.cycles)
    return f"--all shows the rest, and kbench report RESULT.json --op {costliest.index} one layer."
