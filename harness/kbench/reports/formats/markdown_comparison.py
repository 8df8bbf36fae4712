"""A comparison for a pull request. The verdict comes first."""

from itertools import chain

from kbench.comparison.outcome import Outcome
from kbench.reports import comparison_layout as layout
from kbench.reports.blocks import Heading
from kbench.reports.escaping import markdown_cell


def format_markdown(outcome: Outcome) -> str:
    parts = layout.verdict_blocks, layout.overview_blocks, layout.detail_blocks
    blocks = chain.from_iterable(part(outcome) for part in parts)
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: layout.Block) -> str:
    if isinstance(block, str):
        return markdown_cell(block)
    if isinstance(block, Heading):
        return f"### {markdown_cell(block.text)}"
    header, *rows = ([*map(markdown_cell, row)] for row in (block.header, *block.rows))
    rule = ["---" if column < block.text_columns else "---:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
