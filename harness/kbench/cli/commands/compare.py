from typing import Any

import click

import kbench
from kbench.cli.options import TopicCommand, json_option, limit_options, log_options, topic_option
from kbench.cli.output import deliver_outcome

_INPUTS = {"base": "BASE", "new": "NEW", "model": "the model", "policy": "the policy"}


@click.command(cls=TopicCommand)
@click.argument("base")
@click.argument("new")
@limit_options
@topic_option(
    "Gates",
    "--ignore-ops-below",
    metavar="PERCENT",
    help="Operators below this share of the total never fail.  [default: 1%]",
)
@topic_option(
    "Gates",
    "--policy",
    metavar="FILE",
    help="A TOML file of limits for single models, and of accepted changes.",
)
@log_options
@topic_option(
    "Output",
    "--format",
    "form",
    type=click.Choice(["table", "markdown"]),
    default="table",
    help="How to print the report.  [default: table]",
)
@topic_option(
    "Output", "-o", "--output", metavar="FILE", help="Write the report to this file, not to stdout."
)
@topic_option("Output", "--junit", metavar="FILE", help="Write the checks as JUnit XML.")
@json_option
def compare(
    form: str, output: str | None, junit: str | None, json_path: str | None, **options: Any
) -> int:
    """Show what changed, and fail on a regression.

    BASE and NEW are each a result file, a log, or a folder of results.
    """
    from kbench.base.destinations import REPORT, Destination, check_destinations

    outputs = {"-o": output, "--junit": junit, "--json": json_path}
    check_destinations(
        [Destination(flag, path, REPORT) for flag, path in outputs.items()],
        {what: [options[key]] for key, what in _INPUTS.items()},
    )
    return deliver_outcome(kbench.compare(**options), form, output, junit, json_path)
