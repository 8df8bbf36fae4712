"""A whole sweep: the runs are collected, written up and gated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from kbench.base import display, progress
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.text import plural
from kbench.comparison.folders import read_folder
from kbench.comparison.policy import Policy
from kbench.reports.comparison_layout import MOST_ROWS
from kbench.reports.formats.junit import format_junit
from kbench.result.record import Result
from kbench.sweeps.collector import collect
from kbench.sweeps.csv_table import format_csv
from kbench.sweeps.folder import SweepFolder
from kbench.sweeps.gate import failure_lines, gate_rows, outcome_of
from kbench.sweeps.markdown import format_markdown
from kbench.sweeps.overview import format_overview
from kbench.sweeps.plan import Run
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import write_reports

_DEFAULT_FOLDER = "kbench-out/sweep"


@dataclass(frozen=True)
class Sweep:
    """`folder`, `results`, `failures`, `passed` and `to_markdown` are public."""

    folder: Path
    rows: tuple[Row, ...]
    failures: tuple[str, ...]  # a line for each run that failed, broke a gate or regressed

    def __repr__(self) -> str:
        return f"<Sweep of {plural(len(self.rows), 'run')} in {self.folder}: passed={self.passed}>"

    def _repr_html_(self) -> str:
        return display.cell_html("Sweep", self)

    @property
    def results(self) -> dict[str, Result]:
        """By the name of their file, of the runs that gave one."""
        return {row.name: row.result for row in self.rows if row.result}

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_markdown(self) -> str:
        return format_markdown(self.rows)


def run_sweep(
    runs: Sequence[Run],
    output: PathLike | None,
    policy: Policy,
    jobs: int | None = None,
    scheduler: str | None = None,
    baseline: PathLike | None = None,
) -> Sweep:
    if baseline == "":
        raise InputError("--baseline is empty; give it a value")
    check_workers(jobs, scheduler, output)
    folder, base = Path(output or _DEFAULT_FOLDER), {}
    if baseline:
        _check_baseline(Path(baseline), folder)
        base = read_folder(Path(baseline))
        if not policy.limits.limits_growth:
            policy = replace(policy, limits=replace(policy.limits, total=Fraction(0)))
    elif policy.limits.is_gate:
        raise InputError("a --fail-... limit needs results to compare with; give --baseline DIR")
    elif policy.is_gate:
        progress.notice(
            "the suite's [[limit]] tables are not checked, since there is no --baseline"
        )
    rows = collect(runs, folder, jobs, scheduler)
    progress.step("Writing the reports")
    if base:
        rows = gate_rows(rows, base, policy)
    write_outputs(rows, folder)
    pairs = [row.pair for row in rows if row.result and row.pair]
    if pairs and not any(pair.base_name for pair in pairs):
        raise InputError(
            f"the baseline {baseline} has no result of any run of this sweep; "
            "give the folder that an earlier sweep of the same suite wrote"
        )
    outcome = outcome_of(rows)
    for doubt in outcome.messages("inconclusive")[:MOST_ROWS]:
        progress.warn(doubt)
    return Sweep(folder, tuple(rows), failure_lines(outcome))


def check_workers(jobs: int | None, scheduler: str | None, output: PathLike | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs is {jobs}; give 1 or more")
    if "" in (output, scheduler):  # an unset variable in a script
        raise InputError("-o or --scheduler is empty; give it a value")
    if jobs and scheduler:
        raise InputError("--jobs is for this machine, and Dask's workers set their own; drop it")


def _check_baseline(baseline: Path, folder: Path) -> None:
    if not baseline.is_dir():
        raise InputError(f"--baseline {baseline} is not a folder; give an earlier sweep's -o")
    if folder.resolve().is_relative_to(baseline.resolve()):
        raise InputError("the sweep would write in its own --baseline; choose another -o")


def write_outputs(rows: Sequence[Row], folder: Path) -> None:
    summaries = {
        "sweep.csv": format_csv(rows),
        "index.html": format_overview(rows),
        "junit.xml": format_junit(outcome_of(rows)),
        "sweep.md": format_markdown(rows),
    }
    for name, text in summaries.items():
        SweepFolder(folder).save_summary(name, text)
    write_reports(rows, folder)
