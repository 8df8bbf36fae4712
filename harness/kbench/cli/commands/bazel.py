from typing import Any

import click

from kbench.base.text import printable
from kbench.cli.options import basic_options
from kbench.cli.status import end_progress


def _print_loader(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from kbench.workspace.generator import LOADER

        click.echo(LOADER.read_bytes(), nl=False)
        context.exit()


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@basic_options
@click.option("-o", "--output", metavar="DIR", required=True, help="The workspace to write.")
@click.option(
    "--print-loader",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_loader,
    help="Only print kbench.bzl, which brings the rules into a workspace of your own.",
)
def bazel(models: tuple[str, ...], output: str, **options: Any) -> None:
    """Write a Bazel workspace with a benchmark for each model.

    MODEL is a .tflite file or a name from `kbench models`.
    """
    from kbench.workspace.generator import write_workspace

    names = write_workspace(models, output, **options)
    end_progress()
    click.echo(printable(f"Run `bazel test //...` in {output} to measure {', '.join(names)}."))
