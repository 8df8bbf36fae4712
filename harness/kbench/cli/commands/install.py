import shlex

import click

from kbench.base.text import printable
from kbench.cli.status import end_progress


@click.command()
@click.argument("name")
@click.option("--version", metavar="V", help="Install this version, not the tested one.")
@click.option("--if-missing", is_flag=True, help="Install only if the tool is not found.")
def install(name: str, version: str | None, if_missing: bool) -> None:
    """Install a simulator or Bazel in kbench's cache.

    NAME is renode, bazel, spike, buildifier or actionlint. kbench still prefers a tool on PATH,
    and `kbench doctor` shows which one it uses.
    """
    from kbench.tools import installer
    from kbench.tools.launcher import launcher_of

    tool = (installer.ensure if if_missing else installer.install)(name, version)
    end_progress()
    click.echo(printable(f"{name} {tool.version()} is at {shlex.quote(str(launcher_of(tool)))}"))
