"""A hot loop as annotated disassembly."""

import posixpath
import textwrap
from collections.abc import Iterator, Sequence

from rich.text import Text

from kbench.base.text import count, printable
from kbench.reports import loop_grids, numbers
from kbench.reports.blocks import Cell, Column, Grid, figure, filled
from kbench.reports.terminal.table import Overflow, fit
from kbench.result.explanation import Instruction, Loop

_MOST_INSTRUCTIONS = 32
_INDENT = "  "


def loop_lines(loop: Loop, whole: int, measure: str, width: int) -> Iterator[Text]:
    """`whole` is the count that the loop is part of."""
    if not (shown := _costliest_run(loop.instructions)):
        return
    share = numbers.percent(loop.cycles / (whole or 1))
    title = (
        f"Hottest loop: {share}, {loop.passes:,} passes in {loop.function}"
        if loop.passes
        else f"Hottest code: {share}, in {loop.function}, outside any loop of its own"
    )
    yield Text()
    yield Text(_wrapped(title, width))
    yield from listing_lines(loop, shown, measure, width)
    if (size := len(loop.instructions) + loop.omitted) > len(shown):
        rest = f"{len(shown)} of {size:,} instructions. --json and the HTML report have more."
        yield Text(_wrapped(rest, width), "dim")


def listing_lines(
    loop: Loop, shown: Sequence[Instruction], measure: str, width: int
) -> Iterator[Text]:
    grid = _grid(shown, measure)
    layout = fit(grid, width - len(_INDENT), gap=2, overflow=Overflow.WRAP)
    titles, *rows = grid.texts()
    yield from (Text(_INDENT) + line for line in layout.row(titles, "bold"))
    last_place = ""
    for instruction, cells in zip(shown, rows, strict=True):
        if (place := loop_grids.place(instruction)) and place != last_place:
            source = f"{posixpath.basename(place)}  {loop.source.get(place, '')}"
            yield Text(_wrapped(source, width, max_lines=1), "dim")
        last_place = place
        style = "yellow" if instruction.spill else ""
        yield from (Text(_INDENT) + line for line in layout.row(cells, style))


def _wrapped(text: str, width: int, max_lines: int | None = None) -> str:
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=_INDENT,
        subsequent_indent=_INDENT,
        max_lines=max_lines,
        placeholder=" ...",
    )


def _costliest_run(instructions: Sequence[Instruction]) -> Sequence[Instruction]:
    starts = range(max(1, len(instructions) - _MOST_INSTRUCTIONS + 1))
    runs = (instructions[start : start + _MOST_INSTRUCTIONS] for start in starts)
    return max(runs, key=lambda run: sum(each.cycles for each in run))


def _grid(instructions: Sequence[Instruction], measure: str) -> Grid:
    has_cycles = measure != "instructions"  # or else they would repeat the executions
    rows = [
        [
            Cell(f"{each.address:x}"),
            Cell(count(each.executions)),
            figure(each.cycles if has_cycles else None),
            Cell(next((cause for cause, _ in loop_grids.causes(each)), "")),
            Cell(printable(each.text + (f"  [{mark}]" if mark else ""))),
        ]
        for each in instructions
        for mark in [loop_grids.spill_mark(each)]
    ]
    columns = map(Column, ("Address", "Runs", "Cycles", "Stall"))
    return filled([*columns, Column("Instruction", False)], rows)
