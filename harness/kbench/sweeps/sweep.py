"""A whole sweep: the runs are collected, written up and gated."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import PathLike, write_atomically
from kbench.base.text import plural
from kbench.comparison.gate import Limits
from kbench.result.record import Result
from kbench.sweeps.collector import collect
from kbench.sweeps.csv_table import format_csv
from kbench.sweeps.gate import gate_sweep
from kbench.sweeps.overview import format_overview
from kbench.sweeps.plan import Run
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import write_reports

_DEFAULT_FOLDER = "kbench-out/sweep"


@dataclass(frozen=True)
class Sweep:
    """`folder`, `results`, `failures` and `passed` are public."""

    folder: Path
    rows: tuple[Row, ...]
    failures: tuple[str, ...]  # a line for each run that failed, broke a gate or regressed

    def __repr__(self) -> str:
        return f"<Sweep of {plural(len(self.rows), 'run')} in {self.folder}: passed={self.passed}>"

    @property
    def results(self) -> dict[str, Result]:
        """By the name of their file, of the runs that gave one."""
        return {row.name: row.result for row in self.rows if row.result}

    @property
    def passed(self) -> bool:
        return not self.failures


def run_sweep(
    runs: Sequence[Run],
    output: PathLike | None,
    limits: Limits,
    jobs: int | None = None,
    scheduler: str | None = None,
    baseline: PathLike | None = None,
) -> Sweep:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs is {jobs}; give 1 or more")
    if "" in (output, scheduler, baseline):  # an unset variable in a script
        raise InputError("-o, --scheduler or --baseline is empty; give it a value")
    if jobs and scheduler:
        raise InputError("--jobs is for this machine, and Dask's workers set their own; drop it")
    folder, base = Path(output or _DEFAULT_FOLDER), Path(baseline) if baseline else None
    if base:
        _check_baseline(base, folder)
        limits = limits if limits.is_gate else Limits(total=Fraction(0))
    elif limits.is_gate:
        raise InputError("a --fail-... limit needs results to compare with; give --baseline DIR")
    rows = collect(runs, folder, jobs, scheduler)
    progress.step("Writing the reports")
    write_outputs(rows, folder)
    return Sweep(folder, tuple(rows), tuple(gate_sweep(rows, folder, base, limits)))


def _check_baseline(baseline: Path, folder: Path) -> None:
    if not baseline.is_dir():
        raise InputError(f"--baseline {baseline} is not a folder; give an earlier sweep's -o")
    if folder.resolve().is_relative_to(baseline.resolve()):
        raise InputError("the sweep would write in its own --baseline; choose another -o")


def write_outputs(rows: Sequence[Row], folder: Path) -> None:
    write_atomically(folder / "sweep.csv", format_csv(rows))
    write_atomically(folder / "index.html", format_overview(rows))
    write_reports(rows, folder)
