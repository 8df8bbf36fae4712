"""`kbench sim`: any program on the cycle simulator."""

import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError, RunError
from kbench.base.files import PathLike
from kbench.base.measures import Measure
from kbench.base.processes import Stream, spawn
from kbench.base.units import parse_seconds
from kbench.builder.elf import Elf
from kbench.runners.capture import timeout_message
from kbench.runners.cyclesim.errata import describe_errata
from kbench.runners.cyclesim.job import Outcome, read_outcome, write_job
from kbench.runners.cyclesim.runner import checked_timing
from kbench.runners.cyclesim.timing import Overrides
from kbench.target.loader import load_target, with_isa
from kbench.target.spec import Target

DEFAULT_TIMEOUT = 120


@dataclass(frozen=True)
class Simulation:
    outcome: Outcome
    measure: Measure
    status: int = 0  # what the program reported through `tohost`
    notes: tuple[str, ...] = ()


def simulate(
    program: PathLike,
    target: PathLike | Target,
    symbols: Sequence[str] = (),
    timing: Overrides = (),
    timeout: float | None = None,
    console: Stream = subprocess.DEVNULL,
    isa: str | None = None,
) -> Simulation:
    """Each of `symbols` is a name or an address, then maybe :WORDS. `console` gets the text."""
    timeout = DEFAULT_TIMEOUT if timeout is None else parse_seconds("timeout", timeout)
    machine = target if isinstance(target, Target) else load_target(target)
    machine = machine if isa is None else with_isa(machine, isa)
    parameters = checked_timing(machine, timing, "give another --target or --isa")
    elf = Elf(Path(program))
    if not elf.is_rv32:
        raise InputError(f"{program} is not a 32-bit RISC-V program; build it for {machine.isa}")
    dumps = [_span(request, elf, machine) for request in symbols]
    outcome = _run(elf, machine, parameters, dumps, timeout, console)
    notes = tuple(describe_errata(outcome.errata, elf, machine))
    for note in notes:
        progress.warn(note)
    if fault := outcome.fault(elf, machine):
        advice = f"; if the program is for more than {machine.isa}, give its --isa"
        raise RunError(fault + advice if outcome.stop == "illegal" else fault)
    measure: Measure = "modelled cycles" if parameters else "instructions"
    return Simulation(outcome, measure, _status(outcome.tohost), notes)


def _status(tohost: int) -> int:
    """An odd word is an exit, as Spike reads it. Any other asks the host for a service."""
    if tohost and tohost % 2 == 0:
        raise RunError(
            f"the program wrote {tohost:#x} to tohost, which is a system call and not an exit; "
            "cyclesim serves none, so print through a UART"
        )
    return tohost >> 1


def _run(
    elf: Elf,
    target: Target,
    timing: Mapping[str, int],
    dumps: Sequence[tuple[int, int]],
    timeout: float,
    console: Stream,
) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        folder = Path(scratch)
        command = write_job(folder, elf, target, timing, dumps)
        with spawn(command, stdout=console, stderr=subprocess.PIPE, cwd=folder) as child:
            try:
                _, said = child.communicate(timeout=timeout)
            except subprocess.TimeoutExpired as error:
                raise RunError(timeout_message(timeout)) from error
        if outcome := read_outcome(folder):
            return outcome
    raise RunError(said.decode(errors="replace").strip() or "the simulator ended in mid-run")


def _span(request: str, elf: Elf, target: Target) -> tuple[int, int]:
    name, has_count, count = request.partition(":")
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}|[0-9]{1,10}", name):
        address, size = int(name, 16 if name[1:2] in ("x", "X") else 10), 4
    elif symbol := next((each for each in elf.symbols() if each.name == name and name), None):
        address, size = symbol.address, symbol.size
    else:
        raise InputError(
            f"--print: the program has no symbol {name!r}; check it with nm, or give an address"
        )
    if has_count and not (count.isascii() and count.isdigit() and len(count) < 10 and int(count)):
        raise InputError(f"--print {request}: give SYMBOL:WORDS, with a whole number above 0")
    words = int(count) if has_count else -(-size // 4) or _words_to_next(address, elf)
    end = address + 4 * words
    if not any(region.origin <= address and end <= region.end for region in target.memory):
        raise InputError(f"--print {request} runs past the target's memory; ask for fewer words")
    return address, words


def _words_to_next(address: int, elf: Elf) -> int:
    """A label in assembly has no size, so it runs to the next symbol or its section's end."""
    ends = [end for start, end in elf.occupied() if start <= address < end]
    later = [s.address for s in elf.symbols() if s.address > address and s.name[:1] not in "$."]
    return max(1, (min(ends + later) - address) // 4) if ends else 1
