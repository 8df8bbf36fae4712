import shlex

import click

from kbench.base.text import printable
from kbench.cli.status import end_progress


@click.command()
@click.argument("name")
@click.option("--version", metavar="V", help="Instead of the one that kbench is tested with.")
@click.option("--if-missing", is_flag=True, help="Only if kbench finds it nowhere else.")
def install(name: str, version: str | None, if_missing: bool) -> None:
    """Install a simulator or Bazel in kbench's cache.

    NAME is renode, bazel, spike, buildifier or actionlint. A tool on PATH still wins;
    `kbench doctor` shows which is used.
    """
    from kbench.tools import installer
    from kbench.tools.launcher import launcher_of

    tool = (installer.ensure if if_missing else installer.install)(name, version)
    end_progress()
    click.echo(printable(f"{name} {tool.version()} is at {shlex.quote(str(launcher_of(tool)))}"))
