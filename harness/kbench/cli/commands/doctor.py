import click

from kbench.errors import RunError
from kbench.text import printable


@click.command()
def doctor() -> None:
    """Show the tools found, and how to get the missing ones."""
    from kbench.tools.doctor import survey

    findings = survey()
    for each in findings:
        status = "MISSING" if each.blocks_a_run else "optional" if each.problem else "ok"
        details = each.problem or f"{each.version}  {each.place}".strip()
        click.echo(printable(f"{each.name:13} {status:9} {details}"))
    if blockers := [f"{each.name}: {each.problem}" for each in findings if each.blocks_a_run]:
        raise RunError(f"`kbench run` cannot work yet. {blockers[0]}")
