from typing import Any

import click

from kbench.cli.options import BuildCommand, swept_options
from kbench.cli.output import deliver_sweep, print_list

_OWN = ("jobs", "scheduler", "baseline", "fail_above", "fail_op_above", "fail_arena_above")


@click.command(cls=BuildCommand)
@click.argument("models", metavar="MODEL...|SUITE.toml", nargs=-1, required=True)
@swept_options
@click.option(
    "-o", "--output", metavar="DIR", default="kbench-out/sweep", help="[default: kbench-out/sweep]"
)
@click.option("--dry-run", is_flag=True, help="List the runs, and make none.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="At once.  [default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--baseline", metavar="DIR", help="An earlier sweep; exit 1 if a total has grown.")
@click.option("--fail-above", metavar="PERCENT", help="Exit 1 if a total grows by more.")
@click.option("--fail-op-above", metavar="PERCENT", help="Exit 1 if one operator grows by more.")
@click.option("--fail-arena-above", metavar="PERCENT", help="Exit 1 if an arena grows by more.")
def sweep(models: tuple[str, ...], output: str, dry_run: bool, **options: Any) -> int:
    """Measure every model with every combination of options.

    MODEL is a name from `kbench models`, a .tflite file or a folder of them. Repeat an option
    to try each value: --opt 2 --opt s. A second call redoes only what changed.
    """
    from kbench.sweeps.plan import plan
    from kbench.sweeps.suite import make_suite

    own = {name: options.pop(name) for name in _OWN}
    runs = plan(make_suite(models, options))
    if dry_run:
        print_list({run.name: f"{run.model} {run.configuration}" for run in runs})
        return 0
    from kbench.sweeps import whole

    return deliver_sweep(*whole.sweep(runs, output, **own), output)
