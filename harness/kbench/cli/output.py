"""Prints or saves a result or a comparison, as the options ask."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kbench.base import progress
from kbench.base.errors import InputError, KbenchError
from kbench.base.files import write_atomically
from kbench.base.text import printable
from kbench.cli.status import end_progress

if TYPE_CHECKING:
    from kbench import Advice, Outcome, Result, Sweep
    from kbench.comparison.demands import Demands


def is_brief(shows_all: bool, to_stderr: bool = False) -> bool:
    """Rich's own test would not do: FORCE_COLOR makes it take a pipe for a terminal."""
    stream = sys.stderr if to_stderr else sys.stdout
    return not shows_all and stream is not None and stream.isatty()


def deliver(
    result: "Result", json_path: str | None, shows_all: bool = False, to_stderr: bool = False
) -> None:
    end_progress()
    if json_path == "-":
        click.echo(result.to_json().encode(), nl=False)
        return
    from rich.console import Console

    from kbench.reports.terminal.brief import print_brief
    from kbench.reports.terminal.result import print_result

    try:
        if json_path:
            result.save(json_path)
    finally:  # a bad path must not cost the user the numbers
        show = print_brief if is_brief(shows_all, to_stderr) else print_result
        show(result, Console(stderr=to_stderr))


def deliver_judged(
    result: "Result", demands: "Demands", json_path: str | None, shows_all: bool = False
) -> int:
    """Gives the exit status. The ratios of --expect go to stderr if the JSON is all of stdout."""
    try:
        result, ratios = demands.judge(result)
    finally:  # a gate that cannot be checked must not cost the user the numbers
        deliver(result, json_path, shows_all)
    if ratios:
        from kbench.reports.expectation_layout import expectation_blocks
        from kbench.reports.terminal.comparison import format_blocks

        text = format_blocks(expectation_blocks(ratios))
        click.echo(f"\n{text}".encode(errors="replace"), nl=False, err=json_path == "-")
    return complain(result.failures)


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
    report_path = output or (None if "-" in (junit, json_path) else "-")
    # A pipe gets the text that scripts know, and so does the table in a file.
    in_words = is_brief(False) if report_path == "-" else form == "markdown"
    report = partial(format_markdown if form == "markdown" else format_table, in_words=in_words)
    writers = (report_path, report), (junit, format_junit), (json_path, type(outcome).to_json)
    for path, render in writers:
        if path == "-":
            click.echo(render(outcome).encode(errors="replace"), nl=False)
        elif path:
            write_atomically(Path(path), render(outcome))
    for doubt in outcome.messages("inconclusive")[:MOST_ROWS]:
        progress.warn(doubt)
    failures = list(outcome.failures[:MOST_ROWS])
    if (rest := len(outcome.failures) - MOST_ROWS) > 0:
        failures.append(f"and {rest:,} more")
    return complain(failures)


def deliver_sweep(sweep: "Sweep", form: str) -> int:
    from rich.console import Console

    from kbench.sweeps.table import print_table

    end_progress()
    if form == "markdown":
        click.echo(sweep.to_markdown().encode(errors="replace"), nl=False)
    else:
        print_table(sweep.rows, Console())
        click.echo(printable(f"Overview: {sweep.folder / 'index.html'}"))
    status = complain(sweep.failures)
    return KbenchError.exit_status if any(row.has_crashed for row in sweep.rows) else status


def deliver_advice(advice: "Advice", form: str, json_path: str | None) -> int:
    from kbench.advice.forms import FORMS
    from kbench.base.destinations import ADVICE, Destination, write_product

    end_progress()
    text = advice.to_json() if json_path == "-" else FORMS[form](advice)
    try:
        if json_path and json_path != "-":
            write_product(Destination("--json", json_path, ADVICE), advice.to_json())
    finally:  # a bad path must not cost the user the numbers
        click.echo(text.encode(errors="replace"), nl=False)
    return complain(advice.failures)


def complain(failures: Sequence[str]) -> int:
    """Gives the exit status."""
    for failure in failures:
        click.echo(printable(f"error: {failure}"), err=True)
    return int(bool(failures))


def print_list(descriptions: dict[str, str]) -> None:
    formatter = click.HelpFormatter()
    formatter.write_dl(list(descriptions.items()))
    click.echo(formatter.getvalue(), nl=False)
