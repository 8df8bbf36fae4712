import click

from kbench.base.errors import RunError
from kbench.base.text import printable
from kbench.cli.status import end_progress


@click.command()
@click.option(
    "--target", metavar="T", help="The board's target. Without --port, check its runner's tools."
)
@click.option("--port", metavar="URL", help="A board's device or pyserial URL.")
@click.option(
    "--load",
    metavar="HOW",
    help="How the image gets onto the board: serial, command or manual.  [default: the target's]",
)
@click.option(
    "--timeout",
    type=float,
    metavar="S",
    help="Seconds allowed for each step of the board's test.  [default: 30]",
)
def doctor(target: str | None, port: str | None, load: str | None, timeout: float | None) -> int:
    """Show the tools found, or with --port, test a board."""
    if port is None and (load is not None or timeout is not None):
        raise click.UsageError("--load and --timeout need --port.")
    if port is None:
        return _show_tools(target)
    if target is None:
        raise click.UsageError("--port needs --target.")
    return _show_board(target, port, load, timeout)


def _show_tools(target: str | None) -> int:
    from kbench.measurement.host import survey

    findings = survey(target)
    for each in findings:
        status = "MISSING" if each.blocks_a_run else "optional" if each.problem else "ok"
        details = each.problem or f"{each.version}  {each.place or ''}".strip()
        click.echo(printable(f"{each.name:13} {status:9} {details}"))
    if blockers := [f"{each.name}: {each.problem}" for each in findings if each.blocks_a_run]:
        raise RunError(f"`kbench run` cannot work yet. {blockers[0]}")
    return 0


def _show_board(target: str, port: str, load: str | None, timeout: float | None) -> int:
    from kbench.boards.doctor import examine

    examination, has_failed = examine(target, port, load, timeout), False
    for step in examination:
        end_progress()
        click.echo(printable(f"{step.name:19} {step.status:9} {step.text}"))
        has_failed |= step.status == "FAILED"
    end_progress()
    click.echo(printable(f"Log: {examination.log}"))
    return int(has_failed)
