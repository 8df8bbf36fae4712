"""`kbench sim`: any program on the cycle simulator."""

import io
import math
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from kbench.base import progress
from kbench.base.errors import InputError, RunError
from kbench.base.files import PathLike
from kbench.base.measures import Measure
from kbench.base.processes import spawn
from kbench.base.text import printable
from kbench.base.units import parse_seconds
from kbench.builder.elf import Elf
from kbench.builder.foreign_elf import ForeignElf, address_in
from kbench.profile import trace
from kbench.result.program import Stop, ending_words
from kbench.runners.capture import timeout_message
from kbench.runners.cyclesim import custom_run
from kbench.runners.cyclesim.errata import describe_errata
from kbench.runners.cyclesim.job import Outcome, read_outcome, write_job
from kbench.runners.cyclesim.runner import checked_timing
from kbench.runners.cyclesim.timing import Overrides
from kbench.target.loader import load_target, with_isa
from kbench.target.spec import Target

DEFAULT_TIMEOUT = 120
_GRACE_SECONDS = 20  # for the simulator to notice its timeout and write what it counted
_LONGEST_MILLISECONDS = 2**32 - 1
_MARK_ALL = f"mark 0 {2**32 - 1}"

Console = Callable[[bytes], object]


@dataclass(frozen=True)
class Request:
    program: PathLike
    target: PathLike | Target
    symbols: Sequence[str] = ()  # each is a name or an address, then maybe :WORDS
    timing: Overrides = ()
    timeout: float | None = None
    isa: str | None = None
    start: str | None = None
    until: str | None = None
    explain: bool = False

    @property
    def seconds(self) -> float:
        return DEFAULT_TIMEOUT if self.timeout is None else parse_seconds("timeout", self.timeout)


@dataclass(frozen=True)
class Simulation:
    request: Request
    elf: Elf
    target: Target
    timing: Mapping[str, int]
    outcome: Outcome
    status: int  # what the program reported through `tohost`
    notes: tuple[str, ...]
    trace: trace.TracedEvent | None

    @property
    def measure(self) -> Measure:
        return "modelled cycles" if self.timing else "instructions"

    @property
    def instructions(self) -> int:
        return self.outcome.instructions - (self.outcome.skipped or (0, 0))[0]

    @property
    def cycles(self) -> int:
        skipped = (self.outcome.skipped or (0, 0))[1]
        return self.outcome.cycles - skipped if self.instructions else 0

    @property
    def stop(self) -> Stop:
        return _stop(self.outcome)

    @property
    def function(self) -> str | None:
        """In which it stopped."""
        return self.elf.functions_at(self.outcome.pc)[0]

    @property
    def failures(self) -> tuple[str, ...]:
        if self.stop == "timeout":
            message = f"{timeout_message(self.request.seconds)}, so this is only part of its count"
            return (message + custom_run.timeout_advice(self.target),)
        return (f"the program reported failure, with status {self.status}",) if self.status else ()

    @property
    def sentence(self) -> str:
        how = "Halted"
        if self.stop != "halt":
            how = f"Stopped at {ending_words(self.stop, self.function, self.request.until)}"
        timed = f" in {self.cycles:,} {self.measure}" if self.timing else ""
        start = f", counted from {self.request.start}" if self.request.start else ""
        return printable(f"{how} after {self.instructions:,} instructions{timed}{start}.")


def simulate(
    program: PathLike,
    target: PathLike | Target,
    symbols: Sequence[str] = (),
    timing: Overrides = (),
    timeout: float | None = None,
    console: Console | None = None,
    isa: str | None = None,
) -> Simulation:
    """For a program that must come to its end, so that a timeout raises."""
    done = run_request(Request(program, target, symbols, timing, timeout, isa), console)
    if done.stop == "timeout":
        raise RunError(timeout_message(done.request.seconds))
    return done


def run_request(request: Request, console: Console | None) -> Simulation:
    seconds, target = request.seconds, request.target
    machine = target if isinstance(target, Target) else load_target(target)
    machine = machine if request.isa is None else with_isa(machine, request.isa)
    parameters = checked_timing(machine, request.timing, "give another --target or --isa")
    elf = ForeignElf(Path(request.program))
    if not elf.is_rv32:
        raise InputError(
            f"{request.program} is not a 32-bit RISC-V program; build it for {machine.isa}"
        )
    as_linked = Elf(Path(request.program))
    dumps = [_span(symbol, as_linked, machine) for symbol in request.symbols]
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        folder = Path(scratch)
        command = write_job(folder, elf, machine, parameters, dumps, [*_job_lines(request, elf)])
        outcome, said = _run(command, folder, seconds, console)
        if not outcome:
            raise RunError(
                said or custom_run.failure(folder, machine, elf) or "the simulator ended in mid-run"
            )
        notes = describe_errata(outcome.errata, elf, machine)
        notes += custom_run.printed_warnings(folder, machine)
        for note in notes:
            progress.warn(note)
        if fault := outcome.fault(elf, machine):
            advice = f"; if the program is for more than {machine.isa}, give its --isa"
            raise RunError(fault + advice if outcome.stop == "illegal" else fault)
        traced = trace.read_whole(folder) if request.explain else None
    status = _status(outcome.tohost)
    for note in _notes_on_span(request, outcome, elf):
        progress.warn(note)
        notes.append(note)
    return Simulation(request, elf, machine, parameters, outcome, status, tuple(notes), traced)


def _job_lines(request: Request, elf: ForeignElf) -> Iterator[str]:
    yield from ("idle", _MARK_ALL, custom_run.patience_line(request.seconds))
    yield f"timeout {math.ceil(min(1000 * request.seconds, _LONGEST_MILLISECONDS))}"
    for key, place in (("from", request.start), ("until", request.until)):
        if place is not None:
            yield f"{key} {elf.code_address(f'--{key}', place)}"
    if request.explain:
        yield from ("whole", *trace.job_lines(elf, from_reset=True))


def _stop(outcome: Outcome) -> Stop:
    return cast(Stop, outcome.stop) if outcome.stop in get_args(Stop) else "halt"


def _notes_on_span(request: Request, outcome: Outcome, elf: Elf) -> Iterator[str]:
    """Raises if nothing was counted."""
    stop = _stop(outcome)
    if stop == "until" or (stop == "halt" and not (request.start or request.until)):
        return
    ending = ending_words(stop, elf.functions_at(outcome.pc)[0], request.until)
    if request.start and not outcome.skipped:
        cure = "--timeout allows more" if stop == "timeout" else "is it called, and not inlined?"
        raise RunError(f"the program came to {ending} before --from {request.start}; {cure}")
    if request.until and stop != "timeout":
        yield f"The program did not reach --until {request.until}, so it is counted to {ending}."
    if stop == "poll":
        yield (
            f"The program stopped at {ending}. "
            "cyclesim has no interrupts and no device but the UART, so nothing would change it."
        )


def _status(tohost: int) -> int:
    """An odd word is an exit, as Spike reads it. Any other asks the host for a service."""
    if tohost and tohost % 2 == 0:
        raise RunError(
            f"the program wrote {tohost:#x} to tohost, which is a system call and not an exit; "
            "cyclesim serves none, so print through a UART"
        )
    return tohost >> 1


def _run(
    command: Sequence[str | Path], folder: Path, seconds: float, console: Console | None
) -> tuple[Outcome | None, str]:
    """With what the simulator said of itself."""
    with spawn(command, stderr=subprocess.PIPE, cwd=folder) as child:
        backstop = threading.Timer(min(seconds + _GRACE_SECONDS, threading.TIMEOUT_MAX), child.kill)
        backstop.start()
        try:
            for text in iter(cast(io.BufferedReader, child.stdout).read1, b""):
                if console:
                    console(text)
            _, said = child.communicate()
            is_late = backstop.finished.is_set()
        finally:
            backstop.cancel()
    if is_late:
        raise RunError(timeout_message(seconds))
    outcome = None if child.returncode else read_outcome(folder)
    return outcome, said.decode(errors="replace").strip()


def _span(request: str, elf: Elf, target: Target) -> tuple[int, int]:
    name, has_count, count = request.partition(":")
    if (address := address_in(name)) is not None:
        size = 4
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
