"""The HTML overview of a sweep: models by configurations, and speed against memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from kbench.base.measures import MEANINGS
from kbench.base.text import count, plural, printable
from kbench.comparison.changes import total_change
from kbench.comparison.record import Change
from kbench.comparison.wording import growth
from kbench.reports.arenas import TFLM_LABEL, needed_cell
from kbench.reports.html.parts import Headline, Page, Section, format_page
from kbench.sweeps.folder import LIBRARY_PATH
from kbench.sweeps.plots import ranked_runs, speed_against_memory
from kbench.sweeps.ranking import Ranking, rankings
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import report_of
from kbench.sweeps.times import time_notes, time_words


class _Cell(NamedTuple):
    status: str
    reason: str
    link: str = ""
    figure: str = ""
    time: str = ""
    details: Sequence[str] = ()
    is_best: bool = False


class _Winner(NamedTuple):
    subject: str
    link: str
    configuration: str
    details: str


def format_overview(rows: Sequence[Row]) -> str:
    ranked = rankings(rows)
    best = {row.name for ranking in ranked for row in ranking.best}
    configurations = list(dict.fromkeys(row.label for row in rows))
    matrix: dict[str, dict[str, list[_Cell]]] = {}
    for row in rows:
        cells = matrix.setdefault(printable(row.model), {})
        cells.setdefault(row.label, []).append(_cell(row, row.name in best))
    measures = list(dict.fromkeys(row.result.measure for row in rows if row.result))
    width = plural(len(configurations), "configuration")
    sections = []
    if problems := [(printable(row.name), printable(row.reason)) for row in rows if row.problems]:
        sections.append(Section("problems", "What went wrong", facts=problems))
    if accepted := [(printable(row.name), printable(s)) for row in rows for s in row.accepted]:
        sections.append(Section("accepted", "What was accepted", facts=accepted))
    sections += filter(None, (speed_against_memory(rows, measure, best) for measure in measures))
    page = Page(
        title="Sweep",
        subtitle=f"{plural(len(matrix), 'model')} in {width}",
        headlines=list(_headlines(rows)),
        notes=[*(f"A run in {each} {MEANINGS[each]}." for each in measures), *time_notes(rows)],
        sections=[*sections, *ranked_runs(ranked)],
        warnings=["Counts in different measures cannot be compared."] if len(measures) > 1 else [],
    )
    return format_page(
        page,
        LIBRARY_PATH,
        "overview.html.j2",
        winners=list(map(_winner, ranked)),
        configurations=configurations,
        matrix=matrix,
    )


def _headlines(rows: Sequence[Row]) -> Iterator[Headline]:
    statuses = Counter(row.status for row in rows)
    has_failed = any(row.problems for row in rows)
    for status, number in sorted(statuses.items(), key=lambda item: item[0] != "ok"):
        tone = {"ok": "" if has_failed else "good", "accepted": "doubt"}.get(status, "bad")
        yield Headline(status, count(number), f"of {plural(len(rows), 'run')}", tone)


def _cell(row: Row, is_best: bool) -> _Cell:
    verdict = "" if row.status == "ok" else row.status, printable(row.reason)
    if not (result := row.result):
        return _Cell(*verdict)
    details = [] if result.arena_bytes is None else [f"arena {result.arena_bytes:,} bytes"]
    if needed := needed_cell(result):
        details.append(f"{TFLM_LABEL} {needed}")
    if result.outputs == "unchecked":
        details.append("outputs unchecked")
    figure = f"{count(result.cycles)} {result.measure}"
    return _Cell(*verdict, quote(report_of(row)), figure, time_words(row), details, is_best)


def _winner(ranking: Ranking) -> _Winner:
    (row, result, least), ties = ranking.costs[0], len(ranking.best) - 1
    said = [
        ", or ".join(filter(None, [f"{count(result.cycles)} {result.measure}", time_words(row)]))
    ]
    if ranking.by_time:
        said.append("The clocks differ, so the time decides")
    if ties:
        said.append(f"It ties with {plural(ties, 'other run')}")
    elif len(ranking.costs) > 1:
        rival, other, cost = ranking.costs[1]
        is_noise = not ranking.by_time and total_change(result, other).is_noise
        gap = "within the noise" if is_noise else f"at {growth(Change(least, cost))}"
        said.append(f"The next is {rival.label}, {gap}")
    if result.outputs == "unchecked":
        said.append("Its outputs were not checked")
    link = quote(report_of(row))
    return _Winner(printable(ranking.subject), link, row.label, ". ".join(said) + ".")
