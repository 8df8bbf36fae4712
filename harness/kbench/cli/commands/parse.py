import click

import kbench
from kbench.cli.options import json_option
from kbench.cli.output import deliver, exit_status


@click.command()
@click.argument("log", metavar="LOG|-")
@click.option("--model", metavar="MODEL", help="Adds shapes and MACs, and proves the table whole.")
@click.option(
    "--measure", metavar="M", help="What a tick is: cycles, instructions.  [default: ticks]"
)
@json_option
def parse(log: str, model: str | None, measure: str | None, json_path: str | None) -> int:
    """Read a console capture of TFLM's MicroProfiler."""
    result = kbench.parse(log, model, measure=measure)
    deliver(result, json_path)
    return exit_status(result)
