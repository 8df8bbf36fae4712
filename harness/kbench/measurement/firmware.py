"""Makes a result of the run of a program that kbench did not build."""

import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from kbench.base import progress
from kbench.base.digests import digest_of_file
from kbench.base.errors import InputError, RunError
from kbench.base.text import printable
from kbench.log.lines import read_excerpt
from kbench.log.parser import UNPROVED, NoProfile, read_log
from kbench.log.readout import Readout
from kbench.measurement.simulation import Console, Request, Simulation, run_request
from kbench.profile.attribution import TraceMismatch, explained_whole
from kbench.result.assembly import assemble, operators_of
from kbench.result.program import Program
from kbench.result.provenance import stamp
from kbench.result.record import Result
from kbench.runners.cyclesim import custom_run, host, timing
from kbench.version import __version__

_KEPT_BYTES = 2**28  # of the console; a firmware may print for as long as it runs
_ROWS_MATCHED = 2  # the simulator keeps only the last few readings of mcycle
_ROWS = "The operators are one inference of the profile that the program printed"
_TICKS = (
    "They are in its own ticks, which could not be matched to its readings of mcycle, "
    "and so cannot be set against the total."
)


def measure_program(request: Request, console: Console | None = None) -> tuple[Simulation, Result]:
    with tempfile.TemporaryFile() as log:

        def hear(text: bytes) -> None:
            if log.tell() < _KEPT_BYTES:
                log.write(text)
            if console:
                console(text)

        done = run_request(request, hear)
        result = _result(request, done)
        if log.tell() >= _KEPT_BYTES:
            return done, _warned(result, "The program printed over 256 MiB, which was not read.")
        log.seek(0)
        try:
            return done, _with_profile(result, read_log(read_excerpt(log), None), done)
        except NoProfile:
            return done, result
        except InputError as error:
            return done, _warned(result, f"The program's log gave no profile: {error}.")


def _warned(result: Result, note: str) -> Result:
    progress.warn(note)
    return replace(result, notes=(*result.notes, note))


def _result(request: Request, done: Simulation) -> Result:
    path, outcome, target = Path(request.program), done.outcome, done.target
    notes = [*timing.describe(target, done.timing), *custom_run.describe(target), *done.notes]
    explanation = None
    if done.trace:
        try:
            explanation, said = explained_whole(done.trace, done.cycles, done.elf, target)
        except TraceMismatch as error:
            raise RunError(
                f"the simulator's trace does not agree with its count, since {error}; "
                "leave out --explain"
            ) from error
        notes += said
    return Result(
        format_version=1,
        measure=done.measure,
        cycles=done.cycles,
        explanation=explanation,
        program=Program(
            name=printable(path.name),
            sha256=digest_of_file(path),
            start=request.start,
            until=request.until,
            stop=done.stop,
            pc=outcome.pc,
            function=done.function,
            instructions=done.instructions,
            status=done.status,
            words=dict(zip(request.symbols, outcome.dumps, strict=True)),
        ),
        outputs_reason="kbench does not know what this program should compute",
        sections=done.elf.section_sizes(),
        target=target.name,
        isa=target.isa,
        runner="cyclesim",
        timing=dict(done.timing),
        tools={"kbench": __version__, "cyclesim": host.version(), **custom_run.identities(target)},
        notes=(*(f"{f[0].upper()}{f[1:]}." for f in done.failures), *notes),
        shortfalls=done.failures,
        provenance=stamp({}, {}),
    )


def _with_profile(result: Result, seen: Readout, done: Simulation) -> Result:
    assert result.program
    is_matched = bool(seen.build_id) or _are_readings(seen, done.outcome.marks)
    measure = result.measure if is_matched else "ticks"
    logged = assemble(seen, operators_of(seen, None), (), measure=measure)
    notes = [f"{_ROWS}, and their shares are of that inference."] if logged.ops else []
    notes += [_TICKS] if logged.ops and not is_matched else []
    wrong = f"the firmware counted {seen.mismatches:,} bytes that differ from its reference"
    return replace(
        result,
        program=replace(result.program, log_cycles=logged.cycles, log_measure=measure),
        ops=logged.ops,
        ops_are_types=logged.ops_are_types,
        arena_bytes=logged.arena_bytes,
        outputs="mismatch" if seen.mismatches else result.outputs,
        outputs_reason=wrong if seen.mismatches else result.outputs_reason,
        doubts=seen.doubts,
        may_be_cut=seen.may_be_cut,
        notes=(*result.notes, *notes, *(note for note in logged.notes if note != UNPROVED)),
    )


def _are_readings(seen: Readout, marks: Sequence[Sequence[int]]) -> bool:
    """Whether the last rows are spans between readings of mcycle, which no firmware scaled."""
    spans = {end[0] - start[0] for start, end in itertools.combinations(marks, 2)}
    rows = seen.events[-_ROWS_MATCHED:]
    return bool(rows) and all(row.ticks in spans for row in rows)
