from typing import Any

import click

import kbench
from kbench.base.text import printable
from kbench.cli.options import TopicCommand, table_options, topic_option
from kbench.cli.status import end_progress
from kbench.config.options import RUN


@click.command(cls=TopicCommand)
@click.argument("model")
@topic_option("Export", "-o", "--output", metavar="DIR", required=True, help="The folder to write.")
@topic_option(
    "Export",
    "--name",
    metavar="NAME",
    help="The prefix of every symbol.  [default: the model's name]",
)
@table_options(name for name in RUN if name != "output")
def export(model: str, **options: Any) -> None:
    """Write a model and its kernels as a library for your own firmware.

    MODEL is a .tflite, a C array or a name from `kbench models`.
    """
    done = kbench.export(model, **options)
    end_progress()
    click.echo(printable(f"Exported {done.name} to {done.folder}"))
    width = max(map(len, done.facts), default=0)
    for key, value in done.facts.items():
        click.echo(printable(f"  {key:{width}}  {value}"))
