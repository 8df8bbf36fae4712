import click

from kbench.cli.status import end_progress
from kbench.text import printable


@click.command()
@click.argument("name")
@click.option("--version", metavar="V", help="[default: the one that kbench is tested with]")
def install(name: str, version: str | None) -> None:
    """Put renode, bazel, spike or buildifier in kbench's cache.

    A tool on PATH still wins; `kbench doctor` shows which is used.
    """
    from kbench.tools.install import install as install_tool

    tool = install_tool(name, version)
    end_progress()
    click.echo(printable(f"{name} {tool.version()} is at {tool.path}"))
