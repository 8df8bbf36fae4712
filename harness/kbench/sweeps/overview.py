"""The HTML overview of a sweep: models by configurations, and speed against memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from kbench.base.measures import MEANINGS
from kbench.base.text import count, plural, printable
from kbench.reports.html.parts import Headline, Page, format_template
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import report_of
from kbench.sweeps.scatter import Mark, Scatter, scatter

_COLOURS = 7  # the series that page.css has


class _Cell(NamedTuple):
    link: str
    figure: str
    details: str
    status: str
    reason: str


class _Plot(NamedTuple):
    measure: str
    scatter: Scatter
    legend: dict[str, str]
    left_out: int


def format_overview(rows: Sequence[Row]) -> str:
    configurations = list(dict.fromkeys(map(_configuration, rows)))
    matrix: dict[str, dict[str, list[_Cell]]] = {}
    for row in rows:
        cells = matrix.setdefault(printable(row.model), {})
        cells.setdefault(_configuration(row), []).append(_cell(row))
    measures = list(dict.fromkeys(row.result.measure for row in rows if row.result))
    width = plural(len(configurations), "configuration")
    page = Page(
        title="Sweep",
        subtitle=f"{plural(len(matrix), 'model')} in {width}",
        headlines=list(_headlines(rows)),
        notes=[f"A run in {measure} {MEANINGS[measure]}." for measure in measures],
        sections=(),
        warnings=["Counts in different measures cannot be compared."] * (len(measures) > 1),
    )
    return format_template(
        "overview.html.j2",
        page=page,
        configurations=configurations,
        matrix=matrix,
        plots=[plot for measure in measures if (plot := _plot(rows, measure))],
        problems=[(printable(row.name), printable(row.reason)) for row in rows if row.problems],
    )


def _configuration(row: Row) -> str:
    return printable(row.configuration) or "default"


def _headlines(rows: Sequence[Row]) -> Iterator[Headline]:
    statuses = Counter(row.status for row in rows)
    for status in ("ok", "failed", "mismatch", "over budget"):
        if statuses[status]:
            unit, tone = f"of {plural(len(rows), 'run')}", "good" if status == "ok" else "bad"
            yield Headline(status, count(statuses[status]), unit, tone)


def _cell(row: Row) -> _Cell:
    verdict = "" if row.status == "ok" else row.status, printable(row.reason)
    if not (result := row.result):
        return _Cell("", "", "", *verdict)
    details = [] if result.arena_bytes is None else [f"arena {result.arena_bytes:,} bytes"]
    details += ["outputs unchecked"] * (result.outputs == "unchecked")
    figure = f"{count(result.cycles)} {result.measure}"
    return _Cell(quote(report_of(row)), figure, ", ".join(details), *verdict)


def _plot(rows: Sequence[Row], measure: str) -> _Plot | None:
    """Of one measure. The speed of a run that computed wrong outputs means nothing."""
    runs = [(row, row.result) for row in rows if row.result and row.result.measure == measure]
    marks, legend = [], dict[str, str]()
    for row, result in runs:
        if result.cycles and result.arena_bytes and result.outputs != "mismatch":
            label, cell = _configuration(row), _cell(row)
            colour = legend.setdefault(label, f"var(--series{len(legend) % _COLOURS})")
            title = f"{printable(row.model)}, {label}: {cell.figure}, {cell.details}"
            marks.append(Mark(result.arena_bytes, result.cycles, colour, title, cell.link))
    if not marks:
        return None
    if len(legend) > _COLOURS:  # a colour would stand for several
        marks, legend = [mark._replace(colour="var(--series0)") for mark in marks], {}
    return _Plot(measure, scatter(marks), legend, len(runs) - len(marks))
