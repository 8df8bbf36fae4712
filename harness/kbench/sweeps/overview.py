"""The HTML overview of a sweep: models by configurations, and speed against memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from kbench.base.measures import MEANINGS
from kbench.base.text import count, plural, printable, slug
from kbench.reports.arenas import TFLM_LABEL, needed_cell
from kbench.reports.html.drawing import (
    SERIES_COLOURS,
    Axis,
    Chart,
    Dot,
    hover_text,
)
from kbench.reports.html.parts import (
    HALF_HEIGHT,
    Headline,
    Page,
    Section,
    format_page,
)
from kbench.sweeps.folder import LIBRARY_PATH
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
    return format_page(
        page, LIBRARY_PATH, "overview.html.j2", configurations=configurations, matrix=matrix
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
    dots = [
        Dot(
            result.arena_bytes or 0,
            result.cycles,
            colour=legend.get(label, SERIES_COLOURS[0]),
            hover=_hover(row),
            link=quote(report_of(row)),
        )
        for (row, result), label in zip(drawn, labels, strict=True)
    ]
    x = Axis("arena bytes that the runtime used", log=True)
    figure = Chart(dots, x, Axis(f"{measure} per inference", log=True), HALF_HEIGHT)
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
    return hover_text(f"{row.model}, {_configuration(row)}", cell.figure, cell.details)
