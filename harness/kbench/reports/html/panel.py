"""What the panel shows of each layer. `templates/report/panel.js` lays it out."""

from kbench.base.text import printable
from kbench.reports import layer, loop_grids
from kbench.reports.blocks import Cell, Column, Grid, figure, filled
from kbench.reports.explanation_grids import NO_LINE
from kbench.reports.html.embedding import grid_data
from kbench.reports.layer_explanation import Part
from kbench.result.explanation import Loop
from kbench.result.record import Result

_FIRST_ROWS = 6  # of a ranked part, until the reader asks for all
_LAST = ("units", "mix", "traffic")  # so that the lines and their code are a short scroll away


def panels(result: Result) -> list[object]:
    return [
        {
            "key": each.key,
            "title": each.title,
            "facts": each.facts,
            "parts": [
                _part(part, result.measure)
                for part in sorted(each.parts, key=lambda part: part.kind in _LAST)
            ],
            "missing": each.missing,
        }
        for each in layer.layers(result)
    ]


def _part(part: Part, measure: str) -> object:
    grid = _listing(part.loop, measure) if part.loop else part.grid
    if part.kind == "calls":
        rows = [[key._replace(layer=key.text), *rest] for key, *rest in grid.rows]
        grid = grid._replace(rows=rows)
    return {
        "kind": part.kind,
        "title": part.title,
        "caption": part.caption,
        "first": _FIRST_ROWS if part.is_ranked else None,
        "grid": grid_data(grid, is_sortable=False),
    }


def _listing(loop: Loop, measure: str) -> Grid:
    """The disassembly. A row of one cell gives the source line of the instructions below it."""
    costs = [Column("Executions"), Column(measure.capitalize()), Column("Stalls", False)]
    rows = [
        [
            Cell(f"{each.address:x}"),
            Cell(printable(each.text), style="code"),
            Cell(loop_grids.spill_mark(each)),
            figure(None if measure == "instructions" else each.executions),
            Cell(f"{each.cycles:,}", each.cycles, "share"),
            Cell(loop_grids.stall_text(each)),
        ]
        for each in loop.instructions
    ]
    address = Column("Address", style="wide-only")
    grid = filled([address, Column("Instruction", False), Column("Stack", False), *costs], rows)
    listed, last = [], ""
    for each, row in zip(loop.instructions, grid.rows, strict=True):
        if (place := loop_grids.place(each)) != last:
            text = f"{place.rpartition('/')[2]}  {loop.source.get(place, '')}".strip() or NO_LINE
            listed.append([Cell(printable(text), style="source")])
        listed.append(list(row))
        last = place
    return grid._replace(rows=listed)
