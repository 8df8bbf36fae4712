"""A whole sweep: the runs are collected, written up and gated."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import write_atomically
from kbench.base.units import parse_percent
from kbench.comparison.gate import Limits
from kbench.sweeps.collector import collect
from kbench.sweeps.csv_table import format_csv
from kbench.sweeps.gate import gate_sweep
from kbench.sweeps.overview import format_overview
from kbench.sweeps.plan import Run
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import write_reports


def sweep(
    runs: Sequence[Run],
    output: str,
    jobs: int | None = None,
    scheduler: str | None = None,
    baseline: str | None = None,
    fail_above: str | None = None,
    fail_op_above: str | None = None,
    fail_arena_above: str | None = None,
) -> tuple[list[Row], list[str]]:
    """Gives the rows, and a line for each failure."""
    limits = Limits(
        _share("fail-above", fail_above),
        _share("fail-op-above", fail_op_above),
        _share("fail-arena-above", fail_arena_above),
    )
    if "" in (output, scheduler, baseline):  # an unset variable in a script
        raise InputError("-o, --scheduler or --baseline is empty; give it a value")
    if jobs and scheduler:
        raise InputError("--jobs is for this machine, and Dask's workers set their own; drop it")
    folder, base = Path(output), Path(baseline) if baseline else None
    if base:
        _check_baseline(base, folder)
        limits = limits if limits.is_gate else Limits(total=Fraction(0))
    elif limits.is_gate:
        raise InputError("a --fail-... limit needs results to compare with; give --baseline DIR")
    rows = collect(runs, folder, jobs, scheduler)
    progress.step("Writing the reports")
    write_outputs(rows, folder)
    return rows, gate_sweep(rows, folder, base, limits)


def _share(option: str, value: str | None) -> Fraction | None:
    return None if value is None else parse_percent(option, value)


def _check_baseline(baseline: Path, folder: Path) -> None:
    if not baseline.is_dir():
        raise InputError(f"--baseline {baseline} is not a folder; give an earlier sweep's -o")
    if folder.resolve().is_relative_to(baseline.resolve()):
        raise InputError("the sweep would write in its own --baseline; choose another -o")


def write_outputs(rows: Sequence[Row], folder: Path) -> None:
    write_atomically(folder / "sweep.csv", format_csv(rows))
    write_atomically(folder / "index.html", format_overview(rows))
    write_reports(rows, folder)
