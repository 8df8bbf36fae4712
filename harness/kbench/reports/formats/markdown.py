"""Writes blocks as Markdown, in which all their text stays plain."""

from collections.abc import Iterable

from kbench.reports.blocks import Block, Heading
from kbench.reports.escaping import markdown_cell


def format_document(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, str):
        return markdown_cell(block)
    if isinstance(block, Heading):
        return f"{'#' * block.level} {markdown_cell(block.text)}"
    header, *rows = ([*map(markdown_cell, row)] for row in block.texts())
    rule = ["---:" if column.numeric else "---" for column in block.columns]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
