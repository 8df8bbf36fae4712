"""A sweep as one tidy CSV, with a row for each run."""

from collections.abc import Iterator, Sequence

from kbench.reports.escaping import csv_text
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
_OF_TFLM = ("tflm_arena_bytes", "tflm_arena_source")
_ADDED = (*_OF_TFLM, "clock_hz", "seconds")  # last, so that no other column moves


def format_csv(rows: Sequence[Row]) -> str:
    options = list(dict.fromkeys(name for row in rows for name in row.options))
    header = ["name", "model", "configuration", "status", *_OF_RESULT]
    header += [*(f"option_{name}" for name in options), "reason", "notes", *_ADDED]
    return csv_text([header, *(_cells(row, options) for row in rows)])


def _cells(row: Row, options: Sequence[str]) -> Iterator[object]:
    yield from (row.name, row.model, row.configuration, row.status)
    yield from (row.result and getattr(row.result, name) for name in _OF_RESULT)
    yield from map(row.options.get, options)
    yield from (row.reason, row.result and " ".join(row.result.notes))
    yield from (row.result and getattr(row.result, name) for name in _OF_TFLM)
    result = row.result
    if result and (clock := result.clock_hz):
        yield from (int(clock) if clock == int(clock) else clock, result.cycles / clock)
    else:
        yield from (None, None)
