"""The HTML overview of a sweep: models by configurations, and speed against memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from kbench.base.measures import MEANINGS
from kbench.base.text import count, plural, printable, slug
from kbench.reports.arenas import TFLM_LABEL, needed_cell
from kbench.reports.html.parts import (
    HALF_HEIGHT,
    SERIES_COLOURS,
    Headline,
    Page,
    Section,
    Spec,
    axis,
    chart,
    chart_text,
    format_template,
)
from kbench.sweeps.folder import PLOTLY_PATH
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import report_of


class _Cell(NamedTuple):
    link: str
    figure: str
    details: str
    status: str
    reason: str


def format_overview(rows: Sequence[Row]) -> str:
    configurations = list(dict.fromkeys(map(_configuration, rows)))
    matrix: dict[str, dict[str, list[_Cell]]] = {}
    for row in rows:
        cells = matrix.setdefault(printable(row.model), {})
        cells.setdefault(_configuration(row), []).append(_cell(row))
    measures = list(dict.fromkeys(row.result.measure for row in rows if row.result))
    width = plural(len(configurations), "configuration")
    sections = [plot for measure in measures if (plot := _plot(rows, measure))]
    plotly_file = PLOTLY_PATH if sections else None
    if problems := [(printable(row.name), printable(row.reason)) for row in rows if row.problems]:
        sections.append(Section("problems", "What went wrong", facts=problems))
    if accepted := [(printable(row.name), printable(s)) for row in rows for s in row.accepted]:
        sections.append(Section("accepted", "What was accepted", facts=accepted))
    page = Page(
        title="Sweep",
        subtitle=f"{plural(len(matrix), 'model')} in {width}",
        headlines=list(_headlines(rows)),
        notes=[f"A run in {measure} {MEANINGS[measure]}." for measure in measures],
        sections=sections,
        warnings=["Counts in different measures cannot be compared."] if len(measures) > 1 else [],
    )
    return format_template(
        "overview.html.j2",
        page=page,
        configurations=configurations,
        matrix=matrix,
        plotly_file=plotly_file,
    )


def _configuration(row: Row) -> str:
    return printable(row.configuration) or "default"


def _headlines(rows: Sequence[Row]) -> Iterator[Headline]:
    statuses = Counter(row.status for row in rows)
    has_failed = any(row.problems for row in rows)
    for status, number in sorted(statuses.items(), key=lambda item: item[0] != "ok"):
        tone = {"ok": "" if has_failed else "good", "accepted": "doubt"}.get(status, "bad")
        yield Headline(status, count(number), f"of {plural(len(rows), 'run')}", tone)


def _cell(row: Row) -> _Cell:
    verdict = "" if row.status == "ok" else row.status, printable(row.reason)
    if not (result := row.result):
        return _Cell("", "", "", *verdict)
    details = [] if result.arena_bytes is None else [f"arena {result.arena_bytes:,} bytes"]
    if needed := needed_cell(result):
        details.append(f"{TFLM_LABEL} {needed}")
    if result.outputs == "unchecked":
        details.append("outputs unchecked")
    figure = f"{count(result.cycles)} {result.measure}"
    return _Cell(quote(report_of(row)), figure, ", ".join(details), *verdict)


def _plot(rows: Sequence[Row], measure: str) -> Section | None:
    """Of one measure. The speed of a run that computed wrong outputs means nothing."""
    runs = [(row, row.result) for row in rows if row.result and row.result.measure == measure]
    drawn = [
        (row, result)
        for row, result in runs
        if result.cycles and result.arena_bytes and result.outputs != "mismatch"
    ]
    if not drawn:
        return None
    labels = [_configuration(row) for row, _ in drawn]
    legend = _legend(labels)
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [result.arena_bytes for _, result in drawn],
        "y": [result.cycles for _, result in drawn],
        "hovertext": [_hover(row) for row, _ in drawn],
        "customdata": [{"link": quote(report_of(row))} for row, _ in drawn],
        "marker": {
            "color": [legend.get(label, SERIES_COLOURS[0]) for label in labels],
            "size": 10,
            "opacity": 0.8,
        },
    }
    figure = chart(
        [trace],
        HALF_HEIGHT,
        xaxis=_log_axis("arena bytes that the runtime used"),
        yaxis=_log_axis(f"{measure} per inference"),
    )
    caption = "Lower left is better. Both axes are logarithmic. Click a point for its run's report."
    if left_out := len(runs) - len(drawn):
        caption += f" Left out for wrong outputs, no count or no arena figure: {left_out}."
    key, title = f"plot-{slug(measure)}", f"Speed against memory, in {measure}"
    return Section(key, title, caption, figure, legend=list(legend.items()), half=True)


def _legend(labels: Sequence[str]) -> dict[str, str]:
    """Empty if a colour would stand for several labels."""
    distinct = dict.fromkeys(labels)
    if len(distinct) > len(SERIES_COLOURS):
        return {}
    return dict(zip(distinct, SERIES_COLOURS, strict=False))


def _hover(row: Row) -> str:
    cell = _cell(row)
    return chart_text(f"{row.model}, {_configuration(row)}", cell.figure, cell.details)


def _log_axis(title: str) -> Spec:
    """A tick says 20k and not a bare 2, so there is room for only a few."""
    return axis(title, type="log", minorloglabels="complete", nticks=4)
