"""A sweep in a notebook: what failed, and a line for each run."""

from collections.abc import Iterator

from kbench.reports import comparison_layout as layout
from kbench.reports.blocks import Heading
from kbench.reports.notebook.markup import Alert, CellBlock, format_blocks
from kbench.sweeps.gate import outcome_of
from kbench.sweeps.sweep import Sweep
from kbench.sweeps.table import run_grid
from kbench.sweeps.times import time_notes


def format_cell(sweep: Sweep) -> str:
    return format_blocks(_blocks(sweep))


def _blocks(sweep: Sweep) -> Iterator[CellBlock]:
    yield Heading("The sweep passed" if sweep.passed else "The sweep failed")
    yield from map(Alert, sweep.failures)
    outcome = outcome_of(sweep.rows)
    for status in ("accepted", "inconclusive"):
        yield from layout.check_lines(status, outcome.messages(status))
    yield run_grid(sweep.rows)
    yield from time_notes(sweep.rows)
    yield f"Overview: {sweep.folder / 'index.html'}"
