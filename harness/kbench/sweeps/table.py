"""A sweep in the terminal. Rows keep the suite's order, since measures cannot be ranked."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from kbench.base.text import count, printable
from kbench.reports.arenas import TFLM_LABEL, needed_cell
from kbench.reports.blocks import Cell, Column, Grid, filled
from kbench.reports.terminal.table import fit
from kbench.sweeps import times
from kbench.sweeps.rows import Row

_ARENAS = ("Arena bytes", TFLM_LABEL)
_TITLES = ("Model", "Configuration", "Inference", "Measure", *_ARENAS, "Outputs", "Status")
_NUMERIC = ("Inference", *_ARENAS, *times.TITLES)


def run_grid(rows: Sequence[Row]) -> Grid:
    cells = [[Cell(text) for text in (*_cells(row), *times.time_cells(row))] for row in rows]
    return filled([Column(title, title in _NUMERIC) for title in (*_TITLES, *times.TITLES)], cells)


def print_table(rows: Sequence[Row], console: Console) -> None:
    """No cell is cut or wrapped, however narrow the terminal: part of a count is a wrong count."""
    grid = run_grid(rows)
    layout = fit(grid, console.width, gap=2, length=cell_len)
    titles, *texts = grid.texts()
    lines = list(layout.row(titles, "bold"))
    for row, shown in zip(rows, texts, strict=True):
        lines += layout.row(shown, "red" if row.problems else "")
    lines += map(Text, times.time_notes(rows))
    if reasons := [Text(printable(f"{row.name}: {row.reason}")) for row in rows if row.reason]:
        lines += [Text(), *reasons]
    console.print(Text("\n").join(lines), soft_wrap=True)


def _cells(row: Row) -> tuple[str, ...]:
    figures = ("", "", "", "", "")
    if result := row.result:
        arena = "" if result.arena_bytes is None else count(result.arena_bytes)
        figures = (count(result.cycles), result.measure, arena, needed_cell(result), result.outputs)
    return (printable(row.model), printable(row.configuration), *figures, row.status)
