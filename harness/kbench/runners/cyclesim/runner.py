"""The `cyclesim` runner. On a target with no timing model it counts instructions."""

import itertools
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.processes import output_of, spawn
from kbench.builder.elf import Elf
from kbench.builder.image import Image
from kbench.config.options import RunOptions
from kbench.profile import trace
from kbench.runners.capture import Capture, Request, header_totals, supervise
from kbench.runners.cyclesim import custom_run, host, timing
from kbench.runners.cyclesim.errata import describe_errata
from kbench.runners.cyclesim.job import (
    Outcome,
    obstacle,
    parameter_lines,
    read_outcome,
    untimed_reason,
    way_round,
    write_job,
)
from kbench.runners.cyclesim.stack_watch import stack_line
from kbench.target.spec import Target

_LOG_OVERFLOWED = 1 << 31


def check(target: Target, options: RunOptions) -> None:
    cure = "use --runner renode"
    if target.custom_units:
        cure = "leave that out, since no other simulator loads the target's custom hardware"
    checked_timing(target, options.timing, cure)
    custom_run.identities(target)  # so that a mistake in a model costs no build


def run(image: Image, request: Request) -> Capture:
    target, elf = image.manifest.target, Elf(image.elf)
    parameters = timing.with_overrides(target, request.options.timing)
    has_header = target.halt_traits.has_header
    dumps = [(elf.symbol("_ret").address, 4) if has_header else (elf.symbol("tohost").address, 1)]
    if target.console.is_buffer:
        dumps.append((elf.symbol("kbench_log").address, 1))
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        folder = Path(scratch)
        traced = _trace_lines(image, elf, request.options.explain)
        more = [*traced, *_mark_lines(elf)]
        more += [stack_line(elf), custom_run.patience_line(request.timeout)]
        models = custom_run.identities(target)
        command = write_job(folder, elf, target, parameters, dumps, more)
        with request.log.open("wb") as log, spawn(command, stdout=log, cwd=folder) as child:
            failure = supervise(child, request)
        outcome = None if failure else read_outcome(folder)
        if failure:
            failure += custom_run.timeout_advice(target)
        elif not outcome:
            failure = custom_run.failure(folder, target, elf)
        if printed := custom_run.printed_warnings(folder, target):
            shutil.copyfile(folder / custom_run.PRINTED, request.folder / "printed.log")
        events = trace.read_trace(folder, elf) if outcome and traced else None

    totals = None
    errata = describe_errata(outcome.errata, elf, target) if outcome else []
    for warning in (*errata, *printed):
        progress.warn(warning)
    if outcome:
        failure = _failure(outcome, elf, target)
        totals = header_totals(outcome.dumps[0])
    return Capture(
        request.log,
        "cyclesim",
        "modelled cycles" if parameters else "instructions",
        {"cyclesim": host.version()},
        failure,
        totals,
        (*timing.describe(target, parameters), *_stand_ins(target), *errata, *printed),
        timing=parameters,
        vector_shares=_vector_shares(outcome) if outcome and target.has_vectors else {},
        custom_models=models,
        trace=events,
        watched=outcome,
    )


def _stand_ins(target: Target) -> list[str]:
    """Notes on what took the place of the user's hardware."""
    uart = "cyclesim printed the log itself, so kbench_board_put and your UART were not tried."
    return [*custom_run.describe(target), *[uart] * target.console.is_own]


def _trace_lines(image: Image, elf: Elf, explains: bool) -> list[str]:
    """Only a trace shows which of a library's functions ran, and whether the user's did."""
    manifest = image.manifest
    has_sources = any(manifest.source_functions.values())
    if not (explains or has_sources or (manifest.options.profile and manifest.options.tflm_lib)):
        return []
    return trace.job_lines(elf, from_reset=has_sources, is_brief=not explains)


def _mark_lines(elf: Elf) -> list[str]:
    timers = (s for s in elf.symbols() if s.is_function and "TimeInference" in s.name)
    return [f"mark {timer.address} {timer.size}" for timer in timers][:1]


def _vector_shares(outcome: Outcome) -> dict[int, float]:
    """Between each two reads around an inference, by the count between them."""
    return {
        end[0] - start[0]: (end[2] - start[2]) / (end[1] - start[1])
        for start, end in itertools.pairwise(outcome.marks)
    }


def _failure(outcome: Outcome, elf: Elf, target: Target) -> str | None:
    if any(length & _LOG_OVERFLOWED for (length,) in outcome.dumps[1:]):
        return "the log overflowed its buffer; set a larger `console.size` in the target"
    return outcome.fault(elf, target)


def checked_timing(target: Target, overrides: timing.Overrides, cure: str) -> Mapping[str, int]:
    """Raises unless the simulator can be this target, with these parameters.

    `cure` is the advice for a target that it cannot be.
    """
    if reason := obstacle(target):
        cure = way_round(target) or cure
        raise InputError(f"cyclesim cannot run target {target.name}: {reason}; {cure}")
    if reason := untimed_reason(target):
        raise InputError(f"{reason}; change --isa, or count instructions with --target iss")
    parameters = timing.with_overrides(target, overrides)
    is_overridden = parameters != timing.defaults(target)
    if is_overridden or target.parameters:
        # The model knows its own limits. A job with no memory ends at once.
        with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
            Path(scratch, "job").write_text("\n".join(parameter_lines(target, parameters)))
            status, said = output_of([host.program(), "job", "outcome"], cwd=Path(scratch))
        if status:
            where = "--timing" if is_overridden else f"`parameters` of target {target.name}"
            raise InputError(f"{where}: {said.strip().removeprefix('cyclesim: ')}")
    return parameters
