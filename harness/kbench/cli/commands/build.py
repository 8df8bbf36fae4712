from typing import Any

import click

import kbench
from kbench.cli.options import BuildCommand, build_options, save_option
from kbench.cli.status import end_progress


@click.command(cls=BuildCommand)
@click.argument("model")
@build_options
@save_option
def build(model: str, **options: Any) -> None:
    """Build a benchmark image, and print its memory budget.

    MODEL is a .tflite file or a name from `kbench models`.
    """
    from kbench.reports.budget import format_image

    image = kbench.build(model, **options)
    end_progress()
    click.echo(format_image(image))
