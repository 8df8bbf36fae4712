"""Holds a sweep to its budgets, and to the results of an earlier one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.files import write_atomically
from kbench.base.text import count, printable
from kbench.comparison.changes import compare_results
from kbench.comparison.gate import Check, Limits, check
from kbench.comparison.outcome import Outcome, Pair
from kbench.reports.formats.junit import format_junit
from kbench.result.record import Result, load
from kbench.sweeps.rows import Row

_CHECK_NAMES = {"failed": "run", "mismatch": "outputs", "over budget": "budget"}


def gate_sweep(
    rows: Sequence[Row], folder: Path, baseline: Path | None, limits: Limits
) -> list[str]:
    """Writes `junit.xml`, and returns a line for each failure."""
    junit = folder / "junit.xml"
    junit.unlink(missing_ok=True)  # an earlier verdict must not outlive an error
    if baseline:
        _check_baseline(rows, baseline)
    pairs = [Pair(None, row.name, checks=tuple(_checks(row, baseline, limits))) for row in rows]
    write_atomically(junit, format_junit(Outcome(tuple(pairs))))
    return [
        printable(f"{pair.name}: {found.message}")
        for pair in pairs
        for found in pair.checks
        if found.status == "failed"
    ]


def _check_baseline(rows: Sequence[Row], baseline: Path) -> None:
    if not any((baseline / f"{row.name}.json").is_file() for row in rows):
        raise InputError(
            f"the baseline {baseline} has no result of any run of this sweep; "
            "give the folder that an earlier sweep of the same suite wrote"
        )


def _checks(row: Row, baseline: Path | None, limits: Limits) -> Iterator[Check]:
    for status, reason in row.problems.items():
        yield Check(_CHECK_NAMES[status], "failed", reason)
    if row.result is None:
        return
    if "failed" not in row.problems:
        yield Check("run", "passed", f"{count(row.result.cycles)} {row.result.measure}")
    if baseline:
        yield from _against(baseline / f"{row.name}.json", row.result, limits)


def _against(path: Path, result: Result, limits: Limits) -> Sequence[Check]:
    if not path.is_file():
        return [Check("baseline", "inconclusive", "the baseline has no such result")]
    if not limits.is_gate:
        return [Check("baseline", "inconclusive", "no limit was given")]
    try:
        checks = check(compare_results(load(path), result), limits)
    except InputError as error:
        return [Check("baseline", "failed", str(error))]
    return [found for found in checks if found.name != "outputs"]  # the row's own checks have it
