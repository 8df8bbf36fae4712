"""A comparison for a pull request. The verdict comes first."""

from kbench.comparison.outcome import Outcome
from kbench.reports import comparison_layout as layout
from kbench.reports.formats.markdown import format_document


def format_markdown(outcome: Outcome, in_words: bool = False) -> str:
    first = *layout.verdict_blocks(outcome), *layout.overview_blocks(outcome)
    return format_document([*first, *layout.detail_blocks(outcome, in_words)])
