from typing import Any

import click

import kbench
from kbench.cli.options import (
    BuildCommand,
    budget_options,
    build_options,
    expect_option,
    json_option,
    save_option,
    timing_option,
)
from kbench.cli.output import deliver, deliver_ratios, exit_status


@click.command(cls=BuildCommand)
@click.argument("model", metavar="MODEL|DIR")
@build_options
@save_option
@click.option("--runner", metavar="R", help="What runs the image.  [default: the target's]")
@click.option("--timeout", type=float, metavar="S", help="Seconds before the run is stopped.")
@click.option("--port", metavar="URL", help="A board's serial device, or any pyserial URL.")
@click.option("--load", metavar="HOW", help="serial, command or manual.  [default: the target's]")
@timing_option
@click.option("--explain", is_flag=True, help="With --profile: why each operator is slow.")
@budget_options
@click.option("--require-kernels", metavar="K", help="Exit 1 if an operator falls back from K.")
@expect_option
@json_option
def run(
    model: str,
    json_path: str | None,
    expect: str | None,
    require_kernels: str | None,
    max_cycles: int | None,
    max_arena: int | None,
    **options: Any,
) -> int:
    """Build if needed, run, check the outputs and report.

    MODEL is a .tflite file or a name from `kbench models`; DIR is a folder from `kbench build`.
    """
    from kbench.comparison.budgets import check_name
    from kbench.comparison.expectation import expected_of_run

    check_name(require_kernels)
    expected = expected_of_run(expect, model, options["profile"])
    result = kbench.run(model, **options)
    deliver(result, json_path)
    deliver_ratios(expected, result, json_path)
    return exit_status(result, max_cycles, max_arena, require_kernels)
