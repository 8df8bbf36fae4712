"""A comparison in a notebook. The verdict comes first."""

from collections.abc import Iterator

from kbench.comparison.outcome import Outcome
from kbench.reports import comparison_layout as layout
from kbench.reports.blocks import Grid
from kbench.reports.notebook.markup import Alert, CellBlock, Fold, format_blocks

_MOST_OPEN_ROWS = 5


def format_cell(outcome: Outcome) -> str:
    return format_blocks(
        [*_verdict_blocks(outcome), *layout.overview_blocks(outcome), *_detail_blocks(outcome)]
    )


def _verdict_blocks(outcome: Outcome) -> Iterator[CellBlock]:
    failed = set(layout.check_lines("failed", outcome.failures))
    for block in layout.verdict_blocks(outcome):
        yield Alert(block) if isinstance(block, str) and block in failed else block


def _detail_blocks(outcome: Outcome) -> Iterator[CellBlock]:
    """Only the ends of long tables of figures are folded, since any sentence may be a warning."""
    for block in layout.detail_blocks(outcome, in_words=True):
        if isinstance(block, Grid) and block.columns[1].numeric and block.rows[_MOST_OPEN_ROWS:]:
            rest = block.rows[_MOST_OPEN_ROWS:]
            yield Grid(block.columns, block.rows[:_MOST_OPEN_ROWS])
            yield Fold(f"Show {len(rest):,} more", [Grid(block.columns, rest)])
        else:
            yield block
