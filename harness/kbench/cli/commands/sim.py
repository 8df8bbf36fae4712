import sys

import click

from kbench.cli.options import table_options
from kbench.cli.status import end_progress


@click.command()
@click.argument("elf")
@click.option("--target", metavar="T", required=True, help="A bundled name or a TOML file.")
@click.option(
    "--print",
    "symbols",
    metavar="SYMBOL[:WORDS]",
    multiple=True,
    help="Print it, or an address, at the halt.",
)
@table_options(["isa", "timing"])
@click.option(
    "--timeout", type=float, metavar="S", help="Seconds before it is stopped.  [default: 120]"
)
def sim(
    elf: str,
    target: str,
    isa: str | None,
    symbols: tuple[str, ...],
    timing: tuple[str, ...],
    timeout: float | None,
) -> int:
    """Run any program on the cycle simulator.

    With --print, stdout has one line of decimal words for each symbol and nothing else.
    It exits 1 if the program reports a failure through tohost.
    """
    from kbench.measurement.simulation import simulate

    console = (sys.stderr if symbols else sys.stdout).fileno()
    done = simulate(elf, target, symbols, timing, timeout, console, isa)
    end_progress()
    for words in done.outcome.dumps:
        click.echo(" ".join(map(str, words)))
    timed = "" if done.measure == "instructions" else f" in {done.outcome.cycles:,} {done.measure}"
    click.echo(f"Halted after {done.outcome.instructions:,} instructions{timed}.", err=True)
    if done.status:
        click.echo(f"error: the program reported failure, with status {done.status}", err=True)
    return 1 if done.status else 0
