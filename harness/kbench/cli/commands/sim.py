import sys

import click

from kbench.base.errors import InputError, RunError
from kbench.cli.options import all_option, json_option, table_options
from kbench.cli.output import complain, deliver
from kbench.cli.status import end_progress


@click.command()
@click.argument("elf")
@click.option(
    "--target",
    metavar="T",
    required=True,
    help="The machine: a name from `kbench targets`, or a TOML file.",
)
@click.option("--explain", is_flag=True, help="Show stalls, functions, lines and hot loops.")
@click.option(
    "--from",
    "start",
    metavar="SYMBOL",
    help="Start counting when the program first reaches SYMBOL.",
)
@click.option("--until", metavar="SYMBOL", help="Stop when the program reaches SYMBOL.")
@click.option(
    "--print",
    "symbols",
    metavar="SYMBOL[:WORDS]",
    multiple=True,
    help="When the program stops, print the words at this symbol or address.",
)
@table_options(["isa", "timing"])
@click.option(
    "--timeout",
    type=float,
    metavar="S",
    help="Seconds before the program is stopped.  [default: 120]",
)
@all_option
@json_option
def sim(
    elf: str,
    target: str,
    explain: bool,
    start: str | None,
    until: str | None,
    isa: str | None,
    symbols: tuple[str, ...],
    timing: tuple[str, ...],
    timeout: float | None,
    shows_all: bool,
    json_path: str | None,
) -> int:
    """Run any program on the cycle simulator.

    The program stops at a halt, at wfi or at an endless loop.
    With --print, stdout has one line of decimal words for each symbol and nothing else.
    kbench exits 1 if the program reports a failure through tohost, and 3 after a timeout.
    """
    from kbench.base.destinations import RESULT, Destination, check_destinations
    from kbench.measurement.simulation import Request, run_request

    if symbols and json_path == "-":
        raise InputError("--print and --json - both need all of stdout; give --json a file")
    inputs = {"the program": [elf], "the target": [target]}
    check_destinations([Destination("--json", json_path, RESULT)], inputs)
    request = Request(elf, target, symbols, timing, timeout, isa, start, until, explain)
    stream = (sys.stderr if symbols or json_path == "-" else sys.stdout).buffer

    def console(text: bytes) -> None:
        end_progress()
        stream.write(text)
        stream.flush()

    if explain or json_path:
        from kbench.measurement.firmware import measure_program

        done, result = measure_program(request, console)
        deliver(result, json_path, shows_all, to_stderr=bool(symbols))
        failures = result.failures
    else:
        done = run_request(request, console)
        failures = done.failures
    end_progress()
    for words in done.outcome.dumps:
        click.echo(" ".join(map(str, words)))
    click.echo(done.sentence, err=True)
    status = complain(failures)
    return RunError.exit_status if done.stop == "timeout" else status
