"""One layer, whole, in the terminal."""

import textwrap
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from kbench.base.text import plural, printable
from kbench.reports import summary
from kbench.reports.blocks import Grid
from kbench.reports.layer import Layer
from kbench.reports.layer_explanation import Part
from kbench.reports.terminal.loops import listing_lines
from kbench.reports.terminal.operators import MIN_WIDTH
from kbench.reports.terminal.result import closing_lines, fact_lines
from kbench.reports.terminal.table import Overflow, fit, hanging_lines
from kbench.result.record import Result

_MOST_RANKED = 10  # functions or lines, of a brief report
_INDENT = "  "


def print_layer(result: Result, layer: Layer, console: Console, brief: bool) -> None:
    width = max(console.width, MIN_WIDTH)
    lines = [Text(textwrap.fill(layer.title, width), "bold")]
    lines += [Text(printable(f"of {summary.title(result)}")), Text()]
    facts = [*layer.facts, *summary.verdict_facts(result)]
    lines += fact_lines(facts, width, result.outputs)
    for part in layer.parts:
        lines += [Text(), Text(textwrap.fill(part.title, width), "bold")]
        lines += _part_lines(part, result.inference.measure, width, brief)
        lines += [Text(_INDENT + line, "dim") for line in textwrap.wrap(part.caption, width - 2)]
    lines += [Text(), *closing_lines(result, width)]
    lines += [Text(line) for text in layer.missing for line in hanging_lines(text, width)]
    console.print(Text("\n").join(lines), soft_wrap=True)


def _part_lines(part: Part, measure: str, width: int, brief: bool) -> Iterator[Text]:
    if part.loop:
        yield from listing_lines(part.loop, part.loop.instructions, measure, width)
        return
    rows = part.grid.rows[:_MOST_RANKED] if brief and part.is_ranked else part.grid.rows
    grid = Grid(part.grid.columns, rows)
    layout = fit(grid, width - len(_INDENT), gap=2, overflow=Overflow.WRAP, min_text_width=20)
    yield from (Text(_INDENT) + line for line in layout.table(grid))
    if rest := len(part.grid.rows) - len(rows):
        yield Text(f"{_INDENT}--all shows {plural(rest, 'cheaper row')}.", "dim")
