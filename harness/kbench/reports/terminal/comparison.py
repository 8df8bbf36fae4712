"""A comparison in the terminal, in 80 columns. The verdict comes last."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

from kbench.base.text import printable
from kbench.comparison.outcome import Outcome
from kbench.reports import comparison_layout as layout
from kbench.reports.blocks import Block, Grid, Heading

_WIDTH = 80
_GAP = "  "
_MIN_TEXT = 12


def format_table(outcome: Outcome) -> str:
    parts = layout.detail_blocks, layout.overview_blocks, layout.verdict_blocks
    return format_blocks(chain.from_iterable(part(outcome) for part in parts))


def format_blocks(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Grid):
            lines += ["", *_table(block)]
        elif isinstance(block, Heading):
            heading = _wrap(block.text, _WIDTH)
            lines += ["", *heading, "=" * max(map(len, heading))]
        else:
            lines += _wrap(block, _WIDTH)
    return "\n".join(lines).lstrip("\n") + "\n"


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, subsequent_indent="  ", break_on_hyphens=False)


def _table(table: Grid) -> Iterator[str]:
    """Text wraps within its column, so that nothing is cut off."""
    rows = [[printable(cell) for cell in row] for row in table.texts()]
    text_columns = sum(not column.numeric for column in table.columns)
    widths = [max(map(len, column)) or 1 for column in zip(*rows, strict=True)]
    widths = [min(width, _WIDTH) for width in widths]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > _WIDTH:
        widest = max(range(text_columns), key=widths.__getitem__)
        if widths[widest] <= _MIN_TEXT:
            break
        widths[widest] -= 1
    for row in rows:
        wrapped = (
            [cell] if len(cell) <= width else _wrap(cell, width)
            for cell, width in zip(row, widths, strict=True)
        )
        for line in zip_longest(*wrapped, fillvalue=""):
            yield _GAP.join(
                cell.ljust(width) if column < text_columns else cell.rjust(width)
                for column, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
