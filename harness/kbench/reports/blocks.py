"""What a report is made of, before it is drawn for a terminal, as Markdown or as HTML."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kbench.base.text import count, printable


class Column(NamedTuple):
    title: str
    numeric: bool = True
    summed: bool = False  # in HTML, the rows in view have their total below them
    picked: bool = False  # in HTML, a menu keeps the rows that have one exact text here
    style: str = ""  # in HTML, a class of its heading and of each of its cells


OPERATOR = Column("Operator", False, picked=True)
LAYER = Column("Layer", False)  # the last of a table, for the names that authors gave


class Cell(NamedTuple):
    text: str
    value: float | None = None  # what a numeric column sorts by
    style: str = ""
    layer: str = ""  # in HTML, the key of the layer that a click on its row chooses
    link: str = ""  # in HTML, the relative URL that its text opens


class Grid(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]

    def texts(self) -> list[list[str]]:
        """The titles, then each row."""
        titles = [column.title for column in self.columns]
        return [titles, *([cell.text for cell in row] for row in self.rows)]

    def keeping(self, positions: Sequence[int]) -> "Grid":
        """Only those columns, in that order."""
        rows = [[row[at] for at in positions] for row in self.rows]
        return Grid([self.columns[at] for at in positions], rows)

    def without(self, column: Column) -> "Grid":
        return self.keeping([at for at, each in enumerate(self.columns) if each != column])


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 3  # in Markdown, whose report is pasted under a title of the user's


Block = Heading | Grid | str


def text_grid(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> Grid:
    """The columns after the first `text_columns` hold numbers."""
    columns = [Column(title, at >= text_columns) for at, title in enumerate(header)]
    return Grid(columns, [[Cell(printable(text)) for text in row] for row in rows])


def figure(value: float | None, wording: Callable[[float], str] = count) -> Cell:
    return Cell("") if value is None else Cell(wording(value), value)


def with_layers(grid: Grid, names: Sequence[str]) -> Grid:
    """With a last column of its rows' layers, if any of them has a name."""
    if not any(names):
        return grid
    rows = [[*row, Cell(printable(name))] for row, name in zip(grid.rows, names, strict=True)]
    return Grid([*grid.columns, LAYER], rows)


def filled(columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Grid:
    """Without the columns that no row has anything for."""
    kept = [at for at in range(len(columns)) if any(row[at].text for row in rows)]
    return Grid(columns, rows).keeping(kept)
