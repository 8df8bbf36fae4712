"""A sweep in the terminal. Rows keep the suite's order, since measures cannot be ranked."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from kbench.base.text import count, printable
from kbench.sweeps.rows import Row

_TITLES = ("Model", "Configuration", "Inference", "Measure", "Arena bytes", "Outputs", "Status")
_NUMERIC = ("Inference", "Arena bytes")


def print_table(rows: Sequence[Row], console: Console) -> None:
    """No cell is cut or wrapped, however narrow the terminal: part of a count is a wrong count."""
    lines = [Text(), *(Text(style="" if row.status == "ok" else "red") for row in rows)]
    lines[0].style = "bold"
    for title, *cells in zip(_TITLES, *map(_cells, rows), strict=True):
        if not any(cells):
            continue
        width = max(map(cell_len, (title, *cells)))
        for line, cell in zip(lines, (title, *cells), strict=True):
            gap = " " * (width - cell_len(cell))
            line.append((gap + cell if title in _NUMERIC else cell + gap) + "  ")
    for line in lines:
        line.rstrip()
    if reasons := [Text(printable(f"{row.name}: {row.reason}")) for row in rows if row.problems]:
        lines += [Text(), *reasons]
    console.print(Text("\n").join(lines), soft_wrap=True)


def _cells(row: Row) -> tuple[str, ...]:
    figures = ("", "", "", "")
    if result := row.result:
        arena = "" if result.arena_bytes is None else count(result.arena_bytes)
        figures = (count(result.cycles), result.measure, arena, result.outputs)
    return (printable(row.model), printable(row.configuration), *figures, row.status)
