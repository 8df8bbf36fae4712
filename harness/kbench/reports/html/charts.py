"""The charts of one result. Each gives nothing where the result has nothing to draw."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from kbench.base.text import count, plural
from kbench.reports import grids, numbers, timeline
from kbench.reports.html.parts import (
    HALF_HEIGHT,
    LABEL_LENGTH,
    NAME_LENGTH,
    SERIES_COLOURS,
    Section,
    Spec,
    axis,
    chart,
    chart_text,
    label_axis,
    shortened,
)
from kbench.reports.timeline import Slice
from kbench.result.frames import shapes, tensor_name
from kbench.result.record import Result
from kbench.result.type_totals import costliest_types

OTHER_COLOUR = "var(--other)"
_MAX_MARKS = 2000  # a browser draws more only slowly, and no screen tells them apart
_MAX_TYPES = 12  # the bars whose labels fit in HALF_HEIGHT
_OUTLIER_FACTOR = 2  # a smaller difference is usual between layers of different shapes
_MAX_OUTLINED = 400  # past so many bars, their outlines would hide them
_MAX_LABELLED = 50  # a bar under 1/50 of the timeline has no room for its number
_MAX_TICKED = 16  # with fewer operators, Plotly may put ticks between them


def type_colours(result: Result) -> dict[str, str]:
    """For the costliest types of operator."""
    own_cycles: Counter[str] = Counter()
    for piece in timeline.slices(result):
        own_cycles[piece.op.op] += piece.op.cycles - sum(op.cycles for op in piece.op.children)
    costliest = (op for op, _ in own_cycles.most_common())
    return dict(zip(costliest, SERIES_COLOURS, strict=False))


def chart_sections(result: Result) -> Iterator[Section]:
    pieces, colours = timeline.slices(result), type_colours(result)
    if not result.ops_are_types:
        yield _timeline(result, pieces, colours)
    yield _by_type(result, colours)
    yield from _per_mac(result, pieces)
    yield from _live_bytes(result)


def _hover(piece: Slice, result: Result) -> str:
    op = piece.op
    return chart_text(
        f"#{piece.number} {shortened(op.label, NAME_LENGTH)}",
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
        return chart_text(f"#{run[0].number} to #{run[-1].number}", f"{total:,} {result.measure}")

    length = max(piece.end for piece in pieces)
    runs = _runs(pieces, length / _MAX_MARKS if len(pieces) > _MAX_MARKS else 0)
    groups: dict[str | None, list[list[Slice]]] = {name: [] for name in [*colours, None]}
    for run in runs:
        name = run[0].op.op
        groups[name if len(run) == 1 and name in colours else None].append(run)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "base": [run[0].start for run in group],
            "x": [run[-1].end - run[0].start for run in group],
            "y": [run[0].depth for run in group],
            "width": 0.92,
            "text": [f"#{run[0].number}" if _has_room(run, length) else "" for run in group],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": "var(--card)"},
            "hovertext": [hover(run) for run in group],
            "marker": {
                "color": OTHER_COLOUR if name is None else colours[name],
                "line": {"color": "var(--card)", "width": 0.5 if len(runs) < _MAX_OUTLINED else 0},
            },
        }
        for name, group in groups.items()
        if group
    ]
    levels = 1 + max(piece.depth for piece in pieces)
    caption = f"{timeline.LAYOUT} Drag to zoom."
    if len(runs) < len(pieces):
        caption += f" Neighbours under 1/{_MAX_MARKS:,} of the whole are joined, in grey."
    figure = chart(
        traces,
        90 + 36 * levels,  # pixels for the axis, and for each row of bars
        barmode="overlay",
        uniformtext={"mode": "hide", "minsize": 11},
        xaxis=axis(result.measure, range=[0, length or 1]),
        yaxis=label_axis([""] * levels) | {"visible": False},
    )
    legend = [
        (shortened(name or "other", LABEL_LENGTH), colours.get(name or "", OTHER_COLOUR))
        for name, group in groups.items()
        if group
    ]
    return Section("timeline", "Timeline", caption, figure, legend=legend)


def _has_room(run: Sequence[Slice], length: int) -> bool:
    return len(run) == 1 and run[0].op.cycles > length / _MAX_LABELLED


def _by_type(result: Result, colours: dict[str, str]) -> Section:
    totals = costliest_types(result)
    bars = [(total.op, total.cycles) for total in totals[:_MAX_TYPES]]
    if rest := totals[_MAX_TYPES:]:
        bars.append((f"({plural(len(rest), 'other type')})", sum(total.cycles for total in rest)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [cycles for _, cycles in bars],
        "y": list(range(len(bars))),
        "text": [chart_text(grids.share(cycles, result)) for _, cycles in bars],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [chart_text(op, f"{cycles:,} {result.measure}") for op, cycles in bars],
        "marker": {"color": [colours.get(op, OTHER_COLOUR) for op, _ in bars]},
    }
    caption = "With each type's share of the inference."
    if any(op.children for op in result.ops):
        caption += " What runs inside a called subgraph counts under its own type."
    if result.remainder > 0:
        caption += f" {count(result.remainder)} {result.measure} are in no operator."
    elif result.remainder < 0:
        excess = count(-result.remainder)
        caption += f" The operators sum to {excess} {result.measure} more than the inference."
    reach = 1.2 * max(cycles for _, cycles in bars)  # with room for the share after the bar
    figure = chart(
        [trace],
        HALF_HEIGHT,
        xaxis=axis(result.measure, range=[0, reach or 1]),
        yaxis=label_axis([op for op, _ in bars]),
    )
    return Section("types", f"{result.measure.capitalize()} by type", caption, figure, half=True)


def _per_mac(result: Result, pieces: Sequence[Slice]) -> Iterator[Section]:
    rated = [(p, p.op.cycles / p.op.macs) for p in pieces if p.op.macs and not p.op.children]
    if not rated:
        return
    median = statistics.median(rate for _, rate in rated)
    limit = _OUTLIER_FACTOR * median
    outliers = sum(rate > limit for _, rate in rated)
    caption = (
        f"An outlier is above {_OUTLIER_FACTOR} times the median (dotted, {numbers.ratio(median)}) "
        f"of the {plural(len(rated), 'operator')} with MACs: {outliers:,} here."
    )
    if len(rated) > _MAX_MARKS:
        rated = sorted(rated, key=lambda pair: (pair[1] <= limit, -pair[0].op.cycles))[:_MAX_MARKS]
        caption += f" Only {_MAX_MARKS:,} are drawn: outliers first, then the costliest."

    def marks(name: str, above: bool, **marker: object) -> Spec:
        chosen = [(piece, rate) for piece, rate in rated if (rate > limit) == above]
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [piece.path[0] for piece, _ in chosen],
            "y": [rate for _, rate in chosen],
            "hovertext": [_hover(piece, result) for piece, _ in chosen],
            "marker": marker,
        }

    figure = chart(
        [
            marks("operator", False, color="var(--series0)", size=8),
            marks("outlier", True, color="var(--bad)", size=10, symbol="diamond"),
        ],
        HALF_HEIGHT,
        showlegend=bool(outliers),
        xaxis=_operator_axis(result),
        yaxis=axis(f"{result.measure} per MAC", rangemode="tozero"),
        shapes=[_level(median)],
    )
    yield Section("per-mac", f"{result.measure.capitalize()} per MAC", caption, figure, half=True)


def _live_bytes(result: Result) -> Iterator[Section]:
    known = [(op, op.live_bytes) for op in result.ops if op.live_bytes is not None]
    if not known:
        return
    peak_op, peak = max(known, key=lambda pair: pair[1])
    steps = {
        "type": "scatter",
        "mode": "lines",
        "name": "live tensors",
        "x": [op.index for op, _ in known],
        "y": [size for _, size in known],
        "line": {"shape": "hvh", "color": "var(--series2)"},
        "fill": "tozeroy",
        "hovertemplate": "#%{x}: %{y:,} bytes alive<extra></extra>",
    }
    mark = {
        "type": "scatter",
        "mode": "markers",
        "name": f"peak: {peak:,} bytes",
        "x": [peak_op.index],
        "y": [peak],
        "hovertext": [chart_text(f"#{peak_op.index} {peak_op.label}", f"{peak:,} bytes alive")],
        "marker": {"color": "var(--text)", "size": 9},
    }
    peak_name = shortened(peak_op.op, NAME_LENGTH)
    caption = (
        "Bytes of the main graph's tensors that are alive during each operator, worked out from "
        f"the model. They peak at {peak:,} in #{peak_op.index} {peak_name}."
    )
    arena = result.arena_bytes
    if arena is not None:
        caption += (
            f" The arena used (dotted) is {arena:,} bytes, "
            "which also covers whatever else the runtime keeps there."
        )
    figure = chart(
        [steps, mark],
        250,  # pixels; one line needs less than the other charts
        showlegend=True,
        hovermode="x",
        xaxis=_operator_axis(result),
        yaxis=axis("bytes", range=[0, 1.1 * max(peak, arena or 1)]),  # clear of the top edge
        shapes=[] if arena is None else [_level(arena)],
    )
    yield Section("arena", "Arena use: live tensors", caption, figure)


def _operator_axis(result: Result) -> Spec:
    whole_numbers = {"dtick": 1} if len(result.ops) < _MAX_TICKED else {}
    return axis("operator #", showgrid=False, **whole_numbers)


def _level(height: float) -> Spec:
    line = {"color": "var(--muted)", "dash": "dot", "width": 1.5}
    across = {"xref": "paper", "x0": 0, "x1": 1}
    return {"type": "line", **across, "y0": height, "y1": height, "line": line}
