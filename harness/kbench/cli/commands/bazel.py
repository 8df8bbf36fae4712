from typing import Any

import click

from kbench.base.text import printable
from kbench.cli.options import TopicCommand, table_options
from kbench.cli.status import end_progress
from kbench.config.options import RUN, names_in
from kbench.config.settings import settle

# The library is copied into the workspace, as a rule of its own.
_OPTIONS = [
    name for name in RUN if name in names_in("bazel") or name in ("tflm_lib", "tflm_include")
]


def _print_loader(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from kbench.workspace.generator import LOADER

        click.echo(LOADER.read_bytes(), nl=False)
        context.exit()


@click.command(cls=TopicCommand)
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@table_options(_OPTIONS)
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

    MODEL is a .tflite, a C array or a name from `kbench models`.
    """
    from kbench.tools.launcher import how_to_run
    from kbench.workspace.generator import write_workspace

    names = write_workspace(models, output, settle(options, _OPTIONS))
    end_progress()
    advice = how_to_run("bazel", "test //...")
    click.echo(printable(f"{advice} in {output} to measure {', '.join(names)}."))
