"""A result in a notebook."""

from collections.abc import Iterator

from kbench.base.text import plural
from kbench.reports import digest, grids, summary, timeline
from kbench.reports.blocks import Heading
from kbench.reports.notebook.markup import Alert, CellBlock, Facts, Fold, format_blocks
from kbench.result.record import Result


def format_cell(result: Result) -> str:
    return format_blocks(_blocks(result))


def _blocks(result: Result) -> Iterator[CellBlock]:
    yield Heading(summary.title(result))
    yield from map(Alert, result.failures)
    yield Facts(digest.facts(result))
    profile = result.inference
    if result.ops:
        yield digest.operator_grid(profile)
        yield from (*digest.remarks(profile), *digest.captions(profile))
    yield " ".join([summary.measure_sentence(result), *result.notes])
    if result.ops and len(digest.shown_operators(profile)) < len(timeline.slices(profile)):
        if not result.ops_are_types:
            every = plural(len(result.ops), "operator")
            yield Fold(f"Show {every} in order", [digest.operator_grid(profile, is_whole=True)])
        yield Fold("Show each type of operator", [grids.type_grid(profile)])
    yield Fold("Show every fact", [Facts(summary.facts(result))])
