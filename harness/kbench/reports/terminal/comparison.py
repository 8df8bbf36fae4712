"""A comparison in the terminal, in 80 columns. The verdict comes last."""

from collections.abc import Iterable, Iterator

from kbench.base.text import printable
from kbench.comparison.outcome import Outcome
from kbench.reports import comparison_layout as layout
from kbench.reports.blocks import Block, Grid, Heading
from kbench.reports.terminal.layers import named_table, without_layers
from kbench.reports.terminal.table import Overflow, fit, hanging_lines

_WIDTH = 80  # whatever the terminal, since the same text goes to files and to CI's logs
_MIN_TEXT_WIDTH = 12  # a narrower column would break most names


def format_table(outcome: Outcome, in_words: bool = False) -> str:
    details = layout.detail_blocks(outcome, in_words)
    return format_blocks(
        [*details, *layout.overview_blocks(outcome), *layout.verdict_blocks(outcome)]
    )


def format_blocks(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Grid):
            lines += ["", *_table(block)]
        elif isinstance(block, Heading):
            heading = hanging_lines(printable(block.text), _WIDTH)
            lines += ["", *heading, "=" * max(map(len, heading))]
        else:
            lines += hanging_lines(printable(block), _WIDTH)
    return "\n".join(lines).lstrip("\n") + "\n"


def _table(grid: Grid) -> Iterator[str]:
    rest, layers = without_layers(grid)
    placed = fit(rest, _WIDTH, gap=2, overflow=Overflow.WRAP, min_text_width=_MIN_TEXT_WIDTH)
    return (line.plain for line in named_table(placed, rest, layers))
