from typing import Any

import click

import kbench
from kbench.cli.options import TopicCommand, limit_options, table_options, topic_option
from kbench.cli.output import deliver_sweep, print_list
from kbench.config.options import names_in


@click.command(cls=TopicCommand)
@click.argument("models", metavar="MODEL...|SUITE.toml", nargs=-1, required=True)
@topic_option("Sweep", "--dry-run", is_flag=True, help="List the runs without making them.")
@topic_option(
    "Sweep",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="How many runs to make at once.  [default: all cores]",
)
@topic_option(
    "Sweep", "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."
)
@table_options(names_in("sweep"), repeated=True)
@topic_option(
    "Gates",
    "--baseline",
    metavar="DIR",
    help="Compare with an earlier sweep's folder, and exit 1 if a total has grown.",
)
@limit_options
@topic_option(
    "Output",
    "-o",
    "--output",
    metavar="DIR",
    help="The sweep's folder.  [default: kbench-out/sweep]",
)
@topic_option(
    "Output",
    "--format",
    "form",
    type=click.Choice(["table", "markdown"]),
    default="table",
    help="How to print the report.  [default: table]",
)
def sweep(models: tuple[str, ...], dry_run: bool, form: str, **options: Any) -> int:
    """Measure every model with every combination of options.

    MODEL is a name from `kbench models`, a .tflite, a C array or a folder. Repeat an option
    to try each value: --opt 2 --opt s. A second call redoes only what changed.
    """
    if not dry_run:
        return deliver_sweep(kbench.sweep(*models, **options), form)
    from kbench.sweeps.plan import plan
    from kbench.sweeps.suite import make_suite

    runs = plan(make_suite(models, {name: options[name] for name in names_in("sweep")}))
    print_list({run.name: f"{run.model} {run.configuration}" for run in runs})
    return 0
