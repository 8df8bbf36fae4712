from typing import Any

import click

import kbench
from kbench.cli.options import budget_options, expect_option, json_option, log_options
from kbench.cli.output import deliver, deliver_ratios, exit_status


@click.command()
@click.argument("log", metavar="LOG|-")
@log_options
@budget_options
@expect_option
@json_option
def parse(
    json_path: str | None,
    expect: str | None,
    max_cycles: int | None,
    max_arena: int | None,
    **options: Any,
) -> int:
    """Read a console capture of TFLM's MicroProfiler."""
    from kbench.comparison.expectation import open_expected

    expected = open_expected(expect)
    result = kbench.parse(**options)
    deliver(result, json_path)
    deliver_ratios(expected, result, json_path)
    return exit_status(result, max_cycles, max_arena)
