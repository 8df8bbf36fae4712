"""Layers' names in a terminal's tables, which never take room from the other columns.

They are a last column if all of them fit, and otherwise each goes under its row.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len, chop_cells
from rich.text import Text

from kbench.reports.blocks import LAYER, Grid
from kbench.reports.terminal.table import Layout, Slot


@dataclass(frozen=True)
class LayerNames:
    layout: Layout
    widened: Layout | None  # with their column

    @classmethod
    def beside(cls, layout: Layout, names: Sequence[str]) -> "LayerNames":
        width = max(map(cell_len, [LAYER.title, *names]))
        widened = replace(layout, slots=[*layout.slots, Slot(width, False)])
        return cls(layout, widened if widened.spare >= 0 else None)

    def titles(self, cells: Sequence[str], names: Sequence[str]) -> Iterator[Text]:
        return self.row(cells, LAYER.title if any(names) else "", "bold")

    def row(self, cells: Sequence[str], name: str, style: str = "") -> Iterator[Text]:
        if self.widened:
            return self.widened.row([*cells, name], style)
        return self.layout.row(cells, style)

    def below(self, name: str) -> Iterator[Text]:
        if name and not self.widened:
            # A first column of figures is narrow, and one of text is not.
            indent = self.layout.indent if self.layout.slots[0].numeric else "  "
            for part in chop_cells(f"layer {name}", self.layout.page_width - len(indent)):
                yield Text(indent + part, "dim")


def without_layers(grid: Grid) -> tuple[Grid, list[str]]:
    """The rest of a grid, and the name in each row."""
    if LAYER not in grid.columns:
        return grid, [""] * len(grid.rows)
    at = grid.columns.index(LAYER)
    return grid.without(LAYER), [row[at].text for row in grid.rows]


def named_table(layout: Layout, grid: Grid, names: Sequence[str]) -> Iterator[Text]:
    placed, (titles, *rows) = LayerNames.beside(layout, names), grid.texts()
    yield from placed.titles(titles, names)
    for cells, name in zip(rows, names, strict=True):
        yield from placed.row(cells, name)
        yield from placed.below(name)
