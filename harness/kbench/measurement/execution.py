"""One run of a built image: it is executed, its log is read, and its outputs are checked."""

import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from kbench.base import progress, resources
from kbench.base.errors import InputError, RunError
from kbench.base.files import make_folder
from kbench.builder.elf import Elf
from kbench.builder.image import Image
from kbench.check import oracle
from kbench.check.steadiness import with_steadiness
from kbench.check.values import output_values
from kbench.check.verdict import Verdict, judge
from kbench.config.options import RunOptions
from kbench.log.failures import (
    counter_fault,
    describe_failure,
    is_arena_too_small,
)
from kbench.log.follower import Follower
from kbench.log.lines import read_lines
from kbench.log.readout import Readout
from kbench.log.session import Session
from kbench.measurement.memory_watch import MemoryWatch
from kbench.model.extraction import renumbered
from kbench.model.graph import Model, Operator, Tensor
from kbench.model.outline import read_outline
from kbench.model.strides import calls_per_inference
from kbench.runners.capture import Capture, Request
from kbench.runners.catalog import Runner
from kbench.runtimes.catalog import runtime_of


class ProfilerFull(RunError):
    def __init__(self, message: str, log: Path, events: int) -> None:
        super().__init__(message, log)
        self.events = events


class SetUpFailed(RunError):
    """Or the arena ran out later. TFLM does not check every allocation, so it may be the cause."""


@dataclass(frozen=True)
class Execution:
    image: Image
    model: Model
    elf: Elf
    capture: Capture
    readout: Readout
    verdict: Verdict
    lacks_oracle: str | None = None  # why Google's interpreter gave no answer

    def findings(self, tolerance: int) -> dict[str, Any]:
        """The fields of a result that tell of the outputs and their check."""
        verdict = self.verdict
        return {
            "outputs": verdict.outputs,
            "outputs_reason": verdict.reason,
            "mismatch_index": verdict.operator,
            "checked_against": verdict.against,
            "tolerance": tolerance,
            "deviation": verdict.deviation,
            "output_values": output_values(self.model, self.readout),
        }


def execute(image: Image, runner: Runner, options: RunOptions, timeout: float | None) -> Execution:
    manifest = image.manifest
    model, elf = model_of(image), Elf(image.elf)
    warmup, timed = manifest.options.warmup, manifest.options.iterations
    limit = timeout or _default_timeout(model, warmup + timed + 2)
    follower = Follower(manifest.build_id)
    memory = MemoryWatch(elf, manifest.target, limit)
    if not runner.watches_stack:
        memory.foresee()
    request = Request(_new_run_folder(image), limit, follower, options)
    planned = oracle.Schedule.of(model, warmup, timed)
    with oracle.consult(image, model, planned) as answer:  # it works while the image runs
        progress.step(f"Running {model.name}")
        capture = runner.run(image, request)
        try:
            seen = read_capture(capture, follower, model, elf)
        except RunError:
            memory.blame(capture, follower.session, runner.is_repeatable)
            raise
        seen = memory.settle(capture, seen)
        progress.step("Checking the outputs")
        schedule = oracle.Schedule.of(model, seen.warmup or 0, len(seen.iterations))
        if schedule == planned:
            checked = checked_by(image, model, seen, answer, runner, options.tolerance)
        else:  # rebuilt by hand with other defines
            with oracle.consult(image, model, schedule) as second_answer:
                checked = checked_by(image, model, seen, second_answer, runner, options.tolerance)
    return Execution(image, model, elf, capture, seen, *checked)


def model_of(image: Image) -> Model:
    """As the image runs it. Refused unless the folder still has what its check needs."""
    manifest = image.manifest
    for name in ("model.tflite", "inputs.bin"):
        if not image.is_intact(name):
            raise InputError(f"{image.folder / name} is missing or changed; build again")
    model = read_outline((image.folder / "model.tflite").read_bytes(), manifest.model.name)
    return replace(renumbered(model, manifest.only), frames=manifest.input.frames)


def _default_timeout(model: Model, inferences: int) -> float:
    """Ten times what soft float would need on Spike, and a minute more."""
    work = sum(op.macs + 4 * sum(t.size for t in op.outputs) for _, op in model.operators())
    return round(60 + inferences * calls_per_inference(model) * work * 1e-5)


def _new_run_folder(image: Image) -> Path:
    prefix = time.strftime("%Y%m%d-%H%M%S-")
    try:
        return Path(tempfile.mkdtemp(prefix=prefix, dir=make_folder(image.folder / "runs")))
    except (InputError, OSError):  # a read-only folder can still be run
        return Path(
            tempfile.mkdtemp(prefix=prefix, dir=make_folder(resources.cache_folder("runs")))
        )


def read_capture(capture: Capture, follower: Follower, model: Model, elf: Elf) -> Readout:
    if not capture.was_followed:
        follower.read(read_lines(capture.log))
    session = follower.session
    # Over a link, what the runner saw explains a damaged report better than the report does.
    explained = (session.error or session.trap or not capture.failure) and not session.readout
    failure = describe_failure(session, elf.functions_at) if explained else capture.failure
    if failure is None and follower.hears_another_image:
        raise RunError("the ELF file is not the one that was built; build again", capture.log)
    if failure is None and session.readout:
        samples = session.readout.iterations
        if capture.totals not in (None, (len(samples), sum(samples))):
            raise RunError("the output header in memory disagrees with the log", capture.log)
        if fault := counter_fault(session.readout):
            raise RunError(fault, capture.log)
        return session.readout
    if failure is None:
        said = f": {session.remarks[-1]}" if session.remarks else ""
        failure = f"{capture.runner} ended without a whole report{said}"
    if full := re.fullmatch(r"events (\d+)", session.error or ""):  # as the firmware says it
        raise ProfilerFull(failure, capture.log, int(full[1]))
    is_set_up = session.phase == "set-up" and (session.error or session.trap or capture.watched)
    kind = SetUpFailed if is_set_up or is_arena_too_small(session.remarks) else RunError
    raise kind(failure + _position(session, model), capture.log)


def _position(session: Session, model: Model) -> str:
    if session.phase is None:
        return ""
    operators = model.main.operators
    at = session.operator
    operator = (
        f", operator {operators[at].index} ({operators[at].type})"
        if at is not None and at < len(operators)
        else ""
    )
    return f"; phase: {session.phase}{operator}"


def checked_by(
    image: Image,
    model: Model,
    seen: Readout,
    answer: Callable[[float], oracle.Expectation],
    runner: Runner,
    tolerance: int,
) -> tuple[Verdict, str | None]:
    try:
        expected = answer(_default_timeout(model, (seen.warmup or 0) + len(seen.iterations)))
    except oracle.OracleUnavailable as reason:
        verdict = Verdict("unchecked", str(reason), tolerance=tolerance)
        return with_steadiness(verdict, model, seen, None), str(reason)
    excuse = low_divide_excuse(image, model, runner)
    keeps = runtime_of(image.manifest.options).keeps_unwritten
    verdict = judge(model, image.manifest.watches, seen, expected, excuse, tolerance, keeps)
    return with_steadiness(verdict, model, seen, expected), None


def low_divide_excuse(
    image: Image, model: Model, runner: Runner
) -> Callable[[Operator, int], bool] | None:
    # An instruction-set simulator divides correctly, whatever core it stands for.
    divides_low = image.manifest.target.core_traits.divides_low and not runner.is_repeatable
    return partial(_is_from_low_divide, image, model) if divides_low else None


def _is_from_low_divide(image: Image, model: Model, operator: Operator, crc: int) -> bool:

    inputs = [(image.folder / "inputs.bin").read_bytes()]
    earlier = 0 if image.manifest.options.warmup else image.manifest.options.iterations

    def value_of(tensor: Tensor) -> bytes:
        return oracle.tensor_values(model, inputs, [tensor], earlier)[0]

    try:
        from kbench.check import low_divide  # it loads numpy

        return low_divide.explains(operator, crc, value_of)
    except oracle.OracleUnavailable:
        return False
