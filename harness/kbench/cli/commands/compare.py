from typing import Any

import click

import kbench
from kbench.cli.options import json_option, log_options
from kbench.cli.output import deliver_outcome


@click.command()
@click.argument("base")
@click.argument("new")
@click.option("--fail-above", metavar="PERCENT", help="Exit 1 if the total grows by more.")
@click.option("--fail-op-above", metavar="PERCENT", help="Exit 1 if one operator grows by more.")
@click.option(
    "--ignore-ops-below", metavar="PERCENT", help="Of the total: too small to gate.  [default: 1%]"
)
@click.option("--fail-arena-above", metavar="PERCENT", help="Exit 1 if the arena grows by more.")
@log_options
@click.option("--format", "form", type=click.Choice(["table", "markdown"]), default="table")
@click.option("-o", "--output", metavar="FILE", help="Write the report there, not to stdout.")
@click.option("--junit", metavar="FILE", help="Write the checks as JUnit XML.")
@json_option
def compare(
    form: str, output: str | None, junit: str | None, json_path: str | None, **options: Any
) -> int:
    """Show what changed, and fail on a regression.

    BASE and NEW are each a result file, a log, or a folder of results.
    """
    return deliver_outcome(kbench.compare(**options), form, output, junit, json_path)
