"""Advice in a notebook."""

from collections.abc import Iterator

from kbench.advice import wording
from kbench.advice.record import Advice, Verdict
from kbench.reports.blocks import Grid, Heading
from kbench.reports.notebook.markup import Alert, CellBlock, Facts, Fold, format_blocks


def format_cell(advice: Advice) -> str:
    return format_blocks(_blocks(advice))


def _blocks(advice: Advice) -> Iterator[CellBlock]:
    yield Heading(f"{wording.title(advice)} on {advice.target}")
    yield from map(Alert, advice.failures)
    yield from _verdict(advice, advice.verdict)
    commands = []
    for topic in wording.topics(advice):
        grid = wording.suggestion_grid(advice, topic)
        yield from (Heading(topic.title), topic.caption)
        yield Grid(grid.columns[:-1], [row[:-1] for row in grid.rows])  # the commands are long
        commands += [(f"{each.model}: {each.change}", each.command) for each in topic.suggestions]
    if advice.together:
        yield Heading(wording.TOGETHER)
        yield from _verdict(advice, advice.together)
        commands += [(f"{e.model}: the best build", e.command) for e in advice.together.models]
    yield from wording.notes(advice)
    if commands:
        lines = [(label, wording.command_line(command)) for label, command in commands]
        yield Fold("Show the command that repeats each run", [Facts(lines)])


def _verdict(advice: Advice, verdict: Verdict) -> Iterator[CellBlock]:
    yield " ".join(wording.verdict_sentences(advice, verdict))
    yield wording.workload_grid(advice, verdict)
