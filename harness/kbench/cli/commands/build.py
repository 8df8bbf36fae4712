from typing import Any

import click

import kbench
from kbench.cli.options import TopicCommand, table_options
from kbench.cli.status import end_progress
from kbench.config.options import BUILD


@click.command(cls=TopicCommand)
@click.argument("model")
@table_options(BUILD)
def build(model: str, **options: Any) -> None:
    """Build a benchmark image, and print its memory budget.

    MODEL is a .tflite, a C array or a name from `kbench models`.
    """
    from kbench.reports.budget import format_image

    image = kbench.build(model, **options)
    end_progress()
    click.echo(format_image(image))
