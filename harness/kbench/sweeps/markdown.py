"""A sweep's verdict for a pull request: what failed, a line for each run, then what changed."""

from collections.abc import Iterator, Sequence

from kbench.base.text import count, printable
from kbench.comparison.outcome import Outcome
from kbench.comparison.wording import growth
from kbench.reports import comparison_layout as layout
from kbench.reports.blocks import Block, Cell, Column, Heading, filled
from kbench.reports.formats.markdown import format_document
from kbench.sweeps import times
from kbench.sweeps.folder import MARKDOWN_MARK
from kbench.sweeps.gate import outcome_of
from kbench.sweeps.rows import Row

_TITLES = ("Run", "Measure", "BASE", "Inference", "Change", "Outputs", "Status", *times.TITLES)
_NUMERIC = ("BASE", "Inference", "Change", *times.TITLES)


def format_markdown(rows: Sequence[Row]) -> str:
    return f"{MARKDOWN_MARK}\n\n{format_document(_blocks(rows, outcome_of(rows)))}"


def _blocks(rows: Sequence[Row], outcome: Outcome) -> Iterator[Block]:
    yield Heading("The sweep passed" if outcome.passed else "The sweep failed")
    for status in ("failed", "accepted", "inconclusive"):
        yield from layout.check_lines(status, outcome.messages(status))
    cells = [
        [Cell(printable(text)) for text in (*_cells(row), *times.time_cells(row))] for row in rows
    ]
    yield filled([Column(title, title in _NUMERIC) for title in _TITLES], cells)
    yield from times.time_notes(rows)
    yield from layout.unchanged_blocks(outcome)
    yield from layout.detail_blocks(outcome, in_words=True)


def _cells(row: Row) -> tuple[str, ...]:
    if not (result := row.result):
        return row.name, "", "", "", "", "", row.status
    base = change = ""
    if row.pair and (found := row.pair.comparison):
        base, change = count(found.base.cycles), growth(found.total)
    return row.name, result.measure, base, count(result.cycles), change, result.outputs, row.status
