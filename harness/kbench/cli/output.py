"""Prints or saves a result or a comparison, as the options ask."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import write_atomically
from kbench.base.text import printable
from kbench.cli.status import end_progress

if TYPE_CHECKING:
    from kbench import Outcome, Result
    from kbench.comparison.expectation import Expected
    from kbench.sweeps.rows import Row


def deliver(result: "Result", json_path: str | None) -> None:
    end_progress()
    if json_path == "-":
        click.echo(result.to_json().encode(), nl=False)
        return
    from rich.console import Console

    from kbench.reports.terminal.result import print_result

    try:
        if json_path:
            result.save(json_path)
    finally:  # a bad path must not cost the user the numbers
        print_result(result, Console())


def deliver_ratios(expected: "Expected | None", result: "Result", json_path: str | None) -> None:
    """On stderr if the JSON is all of stdout."""
    if not expected:
        return
    from kbench.reports.expectation_layout import expectation_blocks
    from kbench.reports.terminal.comparison import format_blocks

    text = format_blocks(expectation_blocks(expected.beside(result)))
    click.echo(f"\n{text}".encode(errors="replace"), nl=False, err=json_path == "-")


def exit_status(
    result: "Result",
    max_cycles: int | None = None,
    max_arena: int | None = None,
    kernels: str | None = None,
) -> int:
    """Says why, if it is not 0."""
    from kbench.comparison.budgets import Budget, shortfalls

    mismatch = [f"output mismatch: {result.outputs_reason}"] * (result.outputs == "mismatch")
    overruns = Budget(max_cycles, max_arena).overruns(result)
    return _complain(
        [
            *mismatch,
            *(f"over budget: {overrun}" for overrun in overruns),
            *(shortfalls(result, kernels) if kernels else ()),
        ]
    )


def deliver_outcome(
    outcome: "Outcome", form: str, output: str | None, junit: str | None, json_path: str | None
) -> int:
    """Gives the exit status. A file that is `-` takes the report's place on stdout."""
    from kbench.reports.comparison_layout import MOST_ROWS
    from kbench.reports.formats.junit import format_junit
    from kbench.reports.formats.markdown_comparison import format_markdown
    from kbench.reports.terminal.comparison import format_table

    end_progress()
    if [output, junit, json_path].count("-") > 1:
        raise InputError("only one of -o, --junit and --json can be -; give the others a file")
    report = format_markdown if form == "markdown" else format_table
    report_path = output or (None if "-" in (junit, json_path) else "-")
    writers = (report_path, report), (junit, format_junit), (json_path, type(outcome).to_json)
    for path, render in writers:
        if path == "-":
            click.echo(render(outcome).encode(errors="replace"), nl=False)
        elif path:
            write_atomically(Path(path), render(outcome))
    for doubt in outcome.messages("inconclusive")[:MOST_ROWS]:
        progress.warn(doubt)
    rest = len(outcome.failures) - MOST_ROWS
    return _complain([*outcome.failures[:MOST_ROWS], *[f"and {rest:,} more"] * (rest > 0)])


def deliver_sweep(rows: "list[Row]", failures: list[str], folder: str) -> int:
    from rich.console import Console

    from kbench.sweeps.table import print_table

    end_progress()
    print_table(rows, Console())
    click.echo(printable(f"Overview: {Path(folder, 'index.html')}"))
    return _complain(failures)


def _complain(failures: list[str]) -> int:
    for failure in failures:
        click.echo(printable(f"error: {failure}"), err=True)
    return int(bool(failures))


def print_list(descriptions: dict[str, str]) -> None:
    formatter = click.HelpFormatter()
    formatter.write_dl(list(descriptions.items()))
    click.echo(formatter.getvalue(), nl=False)
