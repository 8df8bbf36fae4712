"""A comparison for a pull request. The verdict comes first."""

from itertools import chain

from kbench.comparison.outcome import Outcome
from kbench.reports import comparison_layout as layout
from kbench.reports.formats.markdown import format_document


def format_markdown(outcome: Outcome) -> str:
    parts = layout.verdict_blocks, layout.overview_blocks, layout.detail_blocks
    return format_document(chain.from_iterable(part(outcome) for part in parts))
