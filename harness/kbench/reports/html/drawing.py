"""A chart as data: marks on two axes. `templates/report/charts.js` draws it.

All text is plain, and the script never reads it as markup. A colour is any CSS colour; one that
names a variable of `page.css` follows the theme.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from kbench.base.text import printable

SERIES_COLOURS = tuple(f"var(--series{number})" for number in range(7))  # all that page.css has
OTHER_COLOUR = "var(--other)"
MOST_MARKS = 2000  # a browser draws more only slowly, and no screen tells them apart
_ROW_HEIGHT, _AXIS_HEIGHT = 26, 52  # in pixels
_HALF_BAR = 0.38  # of a row

Symbol = Literal["circle", "square", "triangle", "diamond", "cross", "star", "wye", "dash"]
SYMBOLS: tuple[Symbol, ...] = ("circle", "square", "triangle", "diamond", "cross", "star", "wye")


class Axis(Struct, frozen=True, omit_defaults=True):
    title: str = ""
    span: tuple[float, float] | None = None  # from left or bottom; by default 0 and every mark
    log: bool = False
    whole: bool = False  # has ticks only at whole numbers
    labels: Sequence[str] = ()  # name the positions 0, 1, 2..., which run downwards on y
    hidden: bool = False


class _Mark(Struct, frozen=True, omit_defaults=True, kw_only=True, tag_field="kind", tag=str.lower):
    colour: str = SERIES_COLOURS[0]
    label: str = ""  # drawn on or beside the mark, if there is room
    hover: str = ""  # see `hover_text`
    layer: str = ""  # the number, such as 7 or 3/0, of the layer that a click chooses
    link: str = ""  # the relative URL that a click opens


class Rect(_Mark, frozen=True):
    x0: float
    x1: float
    y0: float
    y1: float
    after: str = ""  # drawn past the right edge
    zooms: bool = False  # a click widens it to the whole chart


class Dot(_Mark, frozen=True):
    x: float
    y: float
    size: float = 9  # across, in pixels
    symbol: Symbol = "circle"


class Line(_Mark, frozen=True):
    """It takes no hover or click: put dots on it for those."""

    points: Sequence[tuple[float, float | None]]  # None leaves a gap
    steps: Literal["", "after", "middle"] = ""  # a value holds until, or half way to, the next
    filled: bool = False


class Level(_Mark, frozen=True):
    """A dotted line across the chart, at a value of one axis."""

    x: float | None = None
    y: float | None = None


Mark = Rect | Dot | Line | Level


class Chart(Struct, frozen=True, omit_defaults=True):
    marks: Sequence[Mark]  # the later are drawn over the earlier
    x: Axis
    y: Axis
    height: int  # in pixels
    zooms: bool = False  # along x, by a drag of the mouse or the keys + and -


class Bar(NamedTuple):
    """A bar, or one part of a stacked bar. The other fields are those of a `Rect`."""

    value: float
    colour: str = SERIES_COLOURS[0]
    hover: str = ""
    label: str = ""
    after: str = ""
    layer: str = ""
    link: str = ""


def hover_text(*lines: str) -> str:
    """The first line is shown in bold."""
    return "\n".join(printable(line) for line in lines if line)


def bar_chart(rows: Sequence[tuple[str, Sequence[Bar]]], x: Axis) -> Chart:
    """Named rows from the top down. The bars of one row are stacked from zero."""
    marks = []
    for position, (_, bars) in enumerate(rows):
        start, top, bottom = 0.0, position - _HALF_BAR, position + _HALF_BAR
        for bar in bars:
            traits = bar._asdict()
            end = start + traits.pop("value")
            marks.append(Rect(min(start, end), max(start, end), top, bottom, **traits))
            start = end
    names = Axis(labels=[printable(name) for name, _ in rows])
    return Chart(marks, x, names, _AXIS_HEIGHT + _ROW_HEIGHT * len(rows))
