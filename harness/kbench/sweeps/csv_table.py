"""A sweep as one tidy CSV, with a row for each run."""

import csv
import io
from collections.abc import Iterator, Sequence

from kbench.reports.escaping import csv_cell
from kbench.sweeps.rows import Row

_OF_RESULT = (
    "cycles",
    "measure",
    "arena_bytes",
    "stack_bytes",
    "outputs",
    "target",
    "runner",
    "runtime",
    "kernels",
    "isa",
)


def format_csv(rows: Sequence[Row]) -> str:
    options = list(dict.fromkeys(name for row in rows for name in row.options))
    header = ["name", "model", "configuration", "status", *_OF_RESULT]
    header += [*(f"option_{name}" for name in options), "reason", "notes"]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for cells in (header, *(_cells(row, options) for row in rows)):
        writer.writerow(csv_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()


def _cells(row: Row, options: Sequence[str]) -> Iterator[object]:
    yield from (row.name, row.model, row.configuration, row.status)
    yield from (row.result and getattr(row.result, name) for name in _OF_RESULT)
    yield from map(row.options.get, options)
    yield from (row.reason, row.result and " ".join(row.result.notes))
