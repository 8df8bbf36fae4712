"""The layout of every table in a terminal.

Nothing is ever cut off, since part of a count is a wrong count. Rich's tables crop to the console,
and cannot give a long name a line of its own.
"""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from rich.text import Text

from kbench.reports.blocks import Grid

_HANG = "  "  # sets the rest of a text off from the start of the next


class Overflow(Enum):
    """What becomes of a text that is wider than its slot."""

    PUSH = auto()  # it moves the rest of the line to the right
    WRAP = auto()  # it goes on within its column
    SPLIT = auto()  # its end goes under the row
    BELOW = auto()  # all of it goes under the row
    ABOVE = auto()  # it goes over the row, with the cells before it


class Slot(NamedTuple):
    """The place of one column."""

    width: int
    numeric: bool = True
    overflow: Overflow = Overflow.PUSH
    style: str = ""


@dataclass(frozen=True)
class Layout:
    slots: Sequence[Slot]
    page_width: int
    gap: int
    length: Callable[[str], int] = len  # characters, as in wrapping; or cells, if nothing wraps

    @property
    def spare(self) -> int:
        """What the columns leave of the page, which is negative if they do not fit."""
        gaps = self.gap * (len(self.slots) - 1)
        return self.page_width - gaps - sum(slot.width for slot in self.slots)

    @property
    def indent(self) -> str:
        """Of a line under a row: a little way into the second column."""
        return " " * (self.slots[0].width + self.gap) + _HANG

    def table(self, grid: Grid) -> Iterator[Text]:
        titles, *rows = grid.texts()
        yield from self.row(titles, "bold")
        for cells in rows:
            yield from self.row(cells)

    def row(self, cells: Sequence[str], style: str = "") -> Iterator[Text]:
        """One line, or more where a cell does not fit."""
        columns = [[cell] for cell in cells]
        below = []
        for at, (cell, slot) in enumerate(zip(cells, self.slots, strict=True)):
            if len(cell) <= slot.width:
                continue
            match slot.overflow:
                case Overflow.WRAP:
                    columns[at] = hanging_lines(cell, slot.width)
                case Overflow.SPLIT:
                    columns[at] = [cell[: slot.width]]
                    below.append(cell[slot.width :])
                case Overflow.BELOW:
                    columns[at] = [""]
                    below.append(cell)
                case Overflow.ABOVE:
                    start = " ".join([*map(self._padded, cells[:at], self.slots), cell])
                    yield from map(Text, textwrap.wrap(start, self.page_width))
                    columns[: at + 1] = [[""] for _ in range(at + 1)]
        yield from (self._line(texts, style) for texts in zip_longest(*columns, fillvalue=""))
        yield from (Text(self.indent + text, style) for text in below)

    def _line(self, texts: Sequence[str], style: str) -> Text:
        line = Text(style=style)
        for text, slot in zip(texts, self.slots, strict=True):
            line.append(self._padded(text, slot), slot.style).append(" " * self.gap)
        line.rstrip()
        return line

    def _padded(self, text: str, slot: Slot) -> str:
        padding = " " * (slot.width - self.length(text))
        return padding + text if slot.numeric else text + padding


def fit(
    grid: Grid,
    page_width: int,
    gap: int,
    overflow: Overflow = Overflow.PUSH,
    min_text_width: int = 1,
    length: Callable[[str], int] = len,
) -> Layout:
    """Each column is as wide as its cells. Text that may overflow gives way, the widest first."""
    slots, flexible = [], []
    for column, *texts in zip(grid.columns, *grid.texts(), strict=True):
        width = max(1, *map(length, texts))
        if column.numeric or overflow is Overflow.PUSH:
            slots.append(Slot(width, column.numeric))
        else:
            flexible.append(len(slots))
            slots.append(Slot(min(width, page_width), False, overflow))
    while flexible and Layout(slots, page_width, gap).spare < 0:
        widest = max(flexible, key=lambda at: slots[at].width)
        if slots[widest].width <= min_text_width:
            break
        slots[widest] = slots[widest]._replace(width=slots[widest].width - 1)
    return Layout(slots, page_width, gap, length)


def hanging_lines(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, subsequent_indent=_HANG, break_on_hyphens=False)
