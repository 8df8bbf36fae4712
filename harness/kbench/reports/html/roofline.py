"""The roofline, and the table of floors."""

from collections.abc import Iterator, Sequence

from kbench.base.text import printable, shortened
from kbench.reports import floor_grid, numbers
from kbench.reports.blocks import OPERATOR, Cell, Column, Grid, with_layers
from kbench.reports.floor_grid import Floored
from kbench.reports.html.charts import legend_of, type_colours
from kbench.reports.html.drawing import (
    MOST_MARKS,
    OTHER_COLOUR,
    Axis,
    Chart,
    Dot,
    Line,
    hover_text,
)
from kbench.reports.html.parts import NAME_LENGTH, Section
from kbench.result.record import FloorBasis, Result

_HEIGHT = 400  # pixels
_MARGIN = 2  # the factor by which a roof runs on past the outermost point
_SMALLEST, _LARGEST = 7, 22  # marks, in pixels

Point = tuple[Floored, FloorBasis]


def floor_sections(result: Result) -> Iterator[Section]:
    if not (operators := floor_grid.ranked(result)):
        return
    points = [
        (each, basis)
        for each in operators
        if (basis := each.op.floor_basis)
        and all((each.floor, each.op.cycles, basis.macs, basis.bytes))
        and all((basis.macs_per_cycle, basis.bytes_per_cycle))
    ]
    if points:
        yield _roofline(points, type_colours(result))
    caption = floor_grid.caption(operators)
    yield Section("floors", floor_grid.TITLE, caption, grid=_grid(operators), folded=True)


def _grid(operators: Sequence[Floored]) -> Grid:
    """The grid of every report, with the number and the type apart, to sort and filter by."""
    grid = floor_grid.grid(operators)
    rows = [
        [Cell(each.key, each.position, layer=each.key), Cell(printable(each.op.op)), *row[1:]]
        for each, row in zip(operators, grid.rows, strict=True)
    ]
    counts = (column._replace(summed=True) for column in grid.columns[1:4])
    columns = [Column("#"), OPERATOR, *counts, *grid.columns[4:]]
    return with_layers(Grid(columns, rows), [each.op.name for each in operators])


def _roofline(points: Sequence[Point], colours: dict[str, str]) -> Section:
    caption = (
        "A dot is an operator with MACs, larger for more cycles above its floor. The dash over it "
        "is its own limit. Each type of data has a line: its multipliers on the flat, and on the "
        "slope the best rate of memory that any of these operators has."
    )
    if len(points) > MOST_MARKS:
        points = points[:MOST_MARKS]
        caption += f" Only the {MOST_MARKS:,} farthest are drawn."
    intensities = [basis.macs / basis.bytes for _, basis in points]
    farthest = max(points[0][0].above, 1)
    limits, reached = [], []
    for (each, basis), x in zip(points, intensities, strict=True):
        limits.append(Dot(x, basis.macs / each.floor, 11, "dash", colour="var(--text)"))
        size = _SMALLEST + (_LARGEST - _SMALLEST) * (max(each.above, 0) / farthest) ** 0.5
        colour, hover = colours.get(each.op.op, OTHER_COLOUR), _hover(each, basis)
        rate = basis.macs / each.op.cycles
        reached.append(Dot(x, rate, size, colour=colour, hover=hover, layer=each.key))
    figure = Chart(
        [*_roofs([basis for _, basis in points], intensities), *limits, *reached],
        Axis("MACs per byte", log=True),
        Axis("MACs per modelled cycle", log=True),
        _HEIGHT,
    )
    return Section("roofline", "Roofline", caption, figure, legend=legend_of(reached, colours))


def _roofs(bases: Sequence[FloorBasis], intensities: Sequence[float]) -> Iterator[Line]:
    """One for each kind of arithmetic, with the fastest memory that any operator has."""
    slope = max(basis.bytes_per_cycle for basis in bases)
    for peak in sorted({basis.macs_per_cycle for basis in bases}):
        ridge = peak / slope
        left, right = min(ridge, *intensities) / _MARGIN, max(ridge, *intensities) * _MARGIN
        yield Line(
            [(left, left * slope), (ridge, peak), (right, peak)],
            colour="var(--muted)",
            label=f"{slope:.3g} bytes, {peak:.4g} MACs a cycle",
        )


def _hover(each: Floored, basis: FloorBasis) -> str:
    return hover_text(
        f"#{each.key} {shortened(each.op.op, NAME_LENGTH)}",
        f"{each.op.cycles:,} modelled cycles; floor {each.floor:,}, by {each.op.floor_bound}",
        f"{numbers.percent(each.floor / each.op.cycles)} reached",
        f"{basis.macs:,} MACs and {basis.bytes:,} bytes are needed",
    )
