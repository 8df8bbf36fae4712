"""Prints or saves a result, as `--json` asks."""

from typing import TYPE_CHECKING

import click

from kbench.cli.status import end_progress
from kbench.text import printable

if TYPE_CHECKING:
    from kbench import Result


def deliver(result: "Result", json_path: str | None) -> None:
    end_progress()
    if json_path == "-":
        click.echo(result.to_json().encode(), nl=False)
        return
    from rich.console import Console

    from kbench.reports.table import print_result

    try:
        if json_path:
            result.save(json_path)
    finally:  # a bad path must not cost the user the numbers
        print_result(result, Console())


def exit_status(result: "Result") -> int:
    """Says why, if it is not 0."""
    if result.outputs == "mismatch":
        click.echo(printable(f"error: output mismatch: {result.outputs_reason}"), err=True)
    return int(result.outputs == "mismatch")


def print_list(descriptions: dict[str, str]) -> None:
    formatter = click.HelpFormatter()
    formatter.write_dl(list(descriptions.items()))
    click.echo(formatter.getvalue(), nl=False)
