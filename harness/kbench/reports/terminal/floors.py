"""The operators that are farthest above their floors, in the terminal."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from kbench.reports import floor_grid
from kbench.reports.terminal.table import Overflow, fit
from kbench.result.record import Result

_MOST_ROWS = 5  # it follows the table of all operators, which should stay on the screen


def floor_lines(result: Result, width: int) -> Iterator[Text]:
    if not (operators := floor_grid.ranked(result)):
        return
    title, grid = floor_grid.TITLE, floor_grid.grid(operators[:_MOST_ROWS])
    if len(operators) > _MOST_ROWS:
        title += f": the farthest {_MOST_ROWS} of {len(operators):,}"
    yield from (Text(), Text(title, "bold"))
    yield from fit(grid, width, gap=2, overflow=Overflow.ABOVE, min_text_width=10).table(grid)
    yield from (Text(line, "dim") for line in textwrap.wrap(floor_grid.caption(operators), width))
