"""Everything that is made of a sweep's rows."""

from collections.abc import Sequence
from pathlib import Path

from kbench.files import write_atomically
from kbench.sweep.csv_table import format_csv
from kbench.sweep.gate import gate_sweep
from kbench.sweep.overview import format_overview
from kbench.sweep.rows import Row
from kbench.sweep.run_reports import write_reports
from kbench.sweep.table import print_table

__all__ = ["gate_sweep", "print_table", "write_outputs"]


def write_outputs(rows: Sequence[Row], folder: Path) -> None:
    write_atomically(folder / "sweep.csv", format_csv(rows))
    write_atomically(folder / "index.html", format_overview(rows))
    write_reports(rows, folder)
