"""A result as Markdown."""

from collections.abc import Iterator

from kbench.reports import floor_grid, grids, summary, timeline
from kbench.reports.blocks import Block, Heading, text_grid
from kbench.reports.formats.markdown import format_document
from kbench.result.record import Result


def format_markdown(label: str, result: Result) -> str:
    return format_document(_blocks(label, result))


def _blocks(label: str, result: Result) -> Iterator[Block]:
    yield Heading(summary.title(result), level=2)
    yield summary.measure_sentence(result)
    yield from (f"Note: {note}" for note in result.notes)
    facts = [("Result", label), *summary.facts(result)]
    yield text_grid(("Figure", "Value"), facts, text_columns=2)
    if result.ops:
        yield from (Heading("By type"), grids.type_grid(result.inference))
    elif not result.program:
        yield timeline.NO_OPERATORS
    if result.ops_are_types:
        yield timeline.ONLY_TYPES
    elif result.ops:
        yield from (Heading("Operators"), grids.operator_grid(result.inference))
        if any(op.children for op in result.ops):
            yield grids.NESTING
    if ranked := floor_grid.ranked(result):
        yield from (Heading(floor_grid.TITLE), floor_grid.grid(ranked), floor_grid.caption(ranked))
