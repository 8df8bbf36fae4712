"""The charts of one result. Each gives nothing where the result has nothing to draw."""

import statistics
from collections.abc import Iterator, Sequence

from kbench.base.text import count, plural, printable, shortened
from kbench.model.operator_facts import CALLERS
from kbench.reports import grids, numbers, timeline
from kbench.reports.html.drawing import (
    MOST_MARKS,
    OTHER_COLOUR,
    SERIES_COLOURS,
    Axis,
    Bar,
    Chart,
    Dot,
    Level,
    Mark,
    Rect,
    bar_chart,
    hover_text,
)
from kbench.reports.html.parts import (
    HALF_HEIGHT,
    LABEL_LENGTH,
    NAME_LENGTH,
    Section,
)
from kbench.reports.timeline import Slice
from kbench.result.frames import shapes, tensor_name
from kbench.result.record import Result
from kbench.result.type_totals import costliest_types

_MAX_TYPES = 12  # the bars whose labels fit in HALF_HEIGHT
_OUTLIER_FACTOR = 2  # a smaller difference is usual between layers of different shapes


def type_colours(result: Result) -> dict[str, str]:
    """For the costliest types of operator."""
    costliest = (total.op for total in costliest_types(result))
    return dict(zip(costliest, SERIES_COLOURS, strict=False))


def chart_sections(result: Result) -> Iterator[Section]:
    pieces, colours = timeline.slices(result), type_colours(result)
    if not result.ops_are_types:
        yield _timeline(result, pieces, colours)
    yield _by_type(result, colours)
    yield from _per_mac(result, pieces)


def _hover(piece: Slice, result: Result) -> str:
    op = piece.op
    return hover_text(
        f"#{piece.key} {shortened(op.label, NAME_LENGTH)}",
        f"{op.cycles:,} {result.measure} {grids.share(op.cycles, result)}",
        f"{numbers.ratio(op.cycles / op.macs)} {result.measure} per MAC" if op.macs else "",
        " → ".join(filter(None, shapes(op))),
        shortened(tensor_name(op), NAME_LENGTH),
    )


def _runs(pieces: Sequence[Slice], least: float) -> list[list[Slice]]:
    """Joins neighbours that are each shorter than `least`, so that none is left out."""
    runs: list[list[Slice]] = []
    for piece in sorted(pieces, key=lambda piece: piece.depth):
        last = runs[-1][-1] if runs else None
        touches = last and (last.depth, last.end) == (piece.depth, piece.start)
        if last and touches and max(last.op.cycles, piece.op.cycles) < least:
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _timeline(result: Result, pieces: Sequence[Slice], colours: dict[str, str]) -> Section:
    def hover(run: Sequence[Slice]) -> str:
        if len(run) == 1:
            return _hover(run[0], result)
        total = sum(piece.op.cycles for piece in run)
        return hover_text(f"#{run[0].key} to #{run[-1].key}", f"{total:,} {result.measure}")

    length = max(piece.end for piece in pieces)
    runs = _runs(pieces, length / MOST_MARKS if len(pieces) > MOST_MARKS else 0)
    marks = [
        Rect(
            run[0].start,
            run[-1].end,
            run[0].depth - 0.46,
            run[0].depth + 0.46,
            colour=colours.get(run[0].op.op, OTHER_COLOUR) if len(run) == 1 else OTHER_COLOUR,
            label=f"#{run[0].key} {printable(run[0].op.op)}" if len(run) == 1 else "",
            hover=hover(run),
            layer=max(run, key=lambda piece: piece.op.cycles).key,
        )
        for run in runs
    ]
    levels = 1 + max(piece.depth for piece in pieces)
    caption = f"{timeline.LAYOUT} Choose one to open it, or drag the mouse to zoom."
    if len(runs) < len(pieces):
        caption += f" Neighbours under 1/{MOST_MARKS:,} of the whole are joined, in grey."
    x = Axis(result.measure, span=(0, length or 1))
    y = Axis(span=(levels - 0.5, -0.5), hidden=True)
    height = 46 + 44 * levels  # pixels for the axis, and for each row of bars
    figure = Chart(marks, x, y, height, zooms=True)
    return Section("timeline", "Timeline", caption, figure, legend=legend_of(marks, colours))


def legend_of(marks: Sequence[Mark], colours: dict[str, str]) -> list[tuple[str, str]]:
    """The types of operator whose colours these marks have."""
    drawn = {mark.colour for mark in marks}
    named = [*colours.items(), ("other", OTHER_COLOUR)]
    return [(shortened(op, LABEL_LENGTH), colour) for op, colour in named if colour in drawn]


def _by_type(result: Result, colours: dict[str, str]) -> Section:
    totals = costliest_types(result)
    bars = [(total.op, total.cycles) for total in totals[:_MAX_TYPES]]
    if rest := totals[_MAX_TYPES:]:
        bars.append((f"({plural(len(rest), 'other type')})", sum(total.cycles for total in rest)))

    def bar(op: str, cycles: float) -> Bar:
        hover = hover_text(op, f"{count(cycles)} {result.measure}")
        return Bar(cycles, colours.get(op, OTHER_COLOUR), hover, after=grids.share(cycles, result))

    caption = "With each type's share of the inference."
    if any(op.children for op in result.ops):
        caption += " What runs inside a called subgraph counts under its own type."
    if result.remainder > 0:
        caption += f" {count(result.remainder)} {result.measure} are in no operator."
    elif result.remainder < 0:
        excess = count(-result.remainder)
        caption += f" The operators sum to {excess} {result.measure} more than the inference."
    figure = bar_chart([(op, [bar(op, cycles)]) for op, cycles in bars], Axis(result.measure))
    return Section("types", f"{result.measure.capitalize()} by type", caption, figure, half=True)


def _per_mac(result: Result, pieces: Sequence[Slice]) -> Iterator[Section]:
    # A caller's MACs are those of the operators that it calls, which have marks of their own.
    rated = [(p, p.op.cycles / p.op.macs) for p in pieces if p.op.macs and p.op.op not in CALLERS]
    if not rated:
        return
    median = statistics.median(rate for _, rate in rated)
    limit = _OUTLIER_FACTOR * median
    outliers = sum(rate > limit for _, rate in rated)
    caption = (
        f"An outlier, drawn as a red diamond, is above {_OUTLIER_FACTOR} times the median "
        f"(dotted, {numbers.ratio(median)}) of the {plural(len(rated), 'operator')} with MACs: "
        f"{outliers:,} here."
    )
    if len(rated) > MOST_MARKS:
        rated = sorted(rated, key=lambda pair: (pair[1] <= limit, -pair[0].op.cycles))[:MOST_MARKS]
        caption += f" Only {MOST_MARKS:,} are drawn: outliers first, then the costliest."
    dots = [
        Dot(
            piece.path[0],
            rate,
            colour="var(--bad)" if rate > limit else SERIES_COLOURS[0],
            symbol="diamond" if rate > limit else "circle",
            hover=_hover(piece, result),
            layer=piece.key,
        )
        for piece, rate in rated
    ]
    y = Axis(f"{result.measure} per MAC")
    figure = Chart([Level(y=median), *dots], operator_axis(result), y, HALF_HEIGHT, zooms=True)
    yield Section("per-mac", f"{result.measure.capitalize()} per MAC", caption, figure, half=True)


def operator_axis(result: Result) -> Axis:
    indices = [op.index for op in result.ops]
    margin = 0.5 + (max(indices) - min(indices)) / 100  # for the outermost marks
    return Axis("operator #", span=(min(indices) - margin, max(indices) + margin), whole=True)
