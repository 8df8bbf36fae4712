"""The roofline, and the table of floors."""

from collections.abc import Iterator, Sequence

from kbench.reports import floor_grid, numbers
from kbench.reports.floor_grid import Floored
from kbench.reports.html.charts import OTHER_COLOUR, type_colours
from kbench.reports.html.parts import (
    LABEL_LENGTH,
    NAME_LENGTH,
    Section,
    Spec,
    axis,
    chart,
    chart_text,
    shortened,
)
from kbench.result.record import FloorBasis, Result

_HEIGHT = 400  # pixels
_MOST_POINTS = 2000  # a browser draws more only slowly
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
    caption, grid = floor_grid.caption(operators), floor_grid.grid(operators)
    yield Section("floors", floor_grid.TITLE, caption, grid=grid)


def _roofline(points: Sequence[Point], colours: dict[str, str]) -> Section:
    caption = (
        "A dot is an operator with MACs, larger for more cycles above its floor. The dash over it "
        "is its own limit. Each type of data has a line: its multipliers on the flat, and on the "
        "slope the best rate of memory that any of these operators has."
    )
    if len(points) > _MOST_POINTS:
        points = points[:_MOST_POINTS]
        caption += f" Only the {_MOST_POINTS:,} farthest are drawn."
    intensities = [basis.macs / basis.bytes for _, basis in points]
    farthest = max(points[0][0].above, 1)
    legend = {each.op.op: colours.get(each.op.op, OTHER_COLOUR) for each, _ in points}
    marks = {
        "type": "scatter",
        "mode": "markers",
        "x": intensities,
        "hovertext": [_hover(*point) for point in points],
    }
    limits = {
        **marks,
        "y": [basis.macs / each.floor for each, basis in points],
        "marker": {"symbol": "line-ew", "size": 10, "line": {"color": "var(--text)", "width": 2}},
    }
    reached = {
        **marks,
        "y": [basis.macs / each.op.cycles for each, basis in points],
        "marker": {
            "color": [legend[each.op.op] for each, _ in points],
            "size": [
                _SMALLEST + (_LARGEST - _SMALLEST) * (max(each.above, 0) / farthest) ** 0.5
                for each, _ in points
            ],
            "line": {"color": "var(--card)", "width": 1},
        },
    }
    figure = chart(
        [*_roofs([basis for _, basis in points], intensities), limits, reached],
        _HEIGHT,
        xaxis=axis("MACs per byte", type="log", dtick="D2", minorloglabels="complete"),
        yaxis=axis("MACs per modelled cycle", type="log", dtick="D2", minorloglabels="complete"),
    )
    names = [(shortened(name, LABEL_LENGTH), colour) for name, colour in legend.items()]
    return Section("roofline", "Roofline", caption, figure, legend=names)


def _roofs(bases: Sequence[FloorBasis], intensities: Sequence[float]) -> Iterator[Spec]:
    """One for each kind of arithmetic, with the fastest memory that any operator has."""
    slope = max(basis.bytes_per_cycle for basis in bases)
    for peak in sorted({basis.macs_per_cycle for basis in bases}):
        ridge = peak / slope
        left, right = min(ridge, *intensities) / _MARGIN, max(ridge, *intensities) * _MARGIN
        yield {
            "type": "scatter",
            "mode": "lines+text",
            "x": [left, ridge, right],
            "y": [left * slope, peak, peak],
            "text": ["", f"{slope:.3g} bytes, {peak:.4g} MACs a cycle", ""],
            "textposition": "top center",
            "cliponaxis": False,
            "hoverinfo": "skip",
            "line": {"color": "var(--muted)", "width": 1.5},
        }


def _hover(each: Floored, basis: FloorBasis) -> str:
    return chart_text(
        f"#{each.number} {shortened(each.op.op, NAME_LENGTH)}",
        f"{each.op.cycles:,} modelled cycles; floor {each.floor:,}, by {each.op.floor_bound}",
        f"{numbers.percent(each.floor / each.op.cycles)} reached",
        f"{basis.macs:,} MACs and {basis.bytes:,} bytes are needed",
    )
