"""One run of a built image: it is executed, its log is read, and its outputs are checked."""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from kbench.base import progress, resources
from kbench.base.errors import InputError, RunError
from kbench.base.files import make_folder
from kbench.builder.elf import Elf
from kbench.builder.image import ELF, Image
from kbench.check import oracle
from kbench.check.verdict import Verdict, judge
from kbench.config.options import kernels_name
from kbench.log.failures import describe_failure
from kbench.log.follower import Follower
from kbench.log.lines import read_lines
from kbench.log.readout import Readout
from kbench.log.session import Session
from kbench.model.extraction import renumbered
from kbench.model.graph import Model
from kbench.model.reader import read_model
from kbench.profile.attribution import TraceMismatch, explained
from kbench.result.assembly import GraphMismatch, assemble
from kbench.result.kernels import with_kernels
from kbench.result.record import Result
from kbench.runners.capture import Capture, Request
from kbench.runners.choice import Runner
from kbench.target.placement import budget
from kbench.version import __version__


class ProfilerFull(RunError):
    def __init__(self, message: str, log: Path, events: int) -> None:
        super().__init__(message, log)
        self.events = events


def measure(image: Image, runner: Runner, timeout: float | None, clock_hz: float | None) -> Result:
    manifest, options = image.manifest, image.manifest.options
    for name in ("model.tflite", "inputs.bin"):
        if not image.is_intact(name):
            raise InputError(f"{image.folder / name} is missing or changed; build again")
    elf = Elf(image.elf)
    model = read_model((image.folder / "model.tflite").read_bytes(), manifest.model.name)
    model = renumbered(model, manifest.only)
    limit = timeout or _default_timeout(model, options.warmup + options.iterations + 1)
    follower = Follower(manifest.build_id)
    request = Request(_new_run_folder(image), limit, follower)

    planned = oracle.Schedule.of(model, options.warmup, options.iterations)
    with oracle.consult(image, model, planned) as answer:  # it works while the image runs
        progress.step(f"Running {model.name}")
        capture = runner.run(image, request)
        seen = read_capture(capture, follower, model, elf)
        progress.step("Checking the outputs")
        schedule = oracle.Schedule.of(model, seen.warmup or 0, len(seen.iterations))
        if schedule == planned:
            verdict = _verdict(image, model, seen, answer)
        else:  # rebuilt by hand with other defines
            with oracle.consult(image, model, schedule) as second_answer:
                verdict = _verdict(image, model, seen, second_answer)

    result = _result(image, model, elf, capture, seen, verdict)
    if capture.trace is not None:
        progress.step("Explaining the operators")
        try:
            result = explained(result, capture.trace, elf, manifest.target)
        except TraceMismatch as error:
            message = f"the simulator's trace disagrees with the log: {error}; drop --explain"
            raise RunError(message, capture.log) from error
    result = with_kernels(result, manifest, model, seen.declined)
    is_board = (result.runner, result.measure) == ("serial", "cycles")
    result = replace(
        result, clock_hz=clock_hz or (manifest.target.known_clock_hz if is_board else None)
    )
    result.save(request.folder / "result.json")
    return result


def _default_timeout(model: Model, inferences: int) -> float:
    """Ten times what soft float would need on Spike, and a minute more."""
    work = sum(op.macs + 4 * sum(t.size for t in op.outputs) for _, op in model.operators())
    return round(60 + inferences * work * 1e-5)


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
        return session.readout
    if failure is None:
        said = f": {session.remarks[-1]}" if session.remarks else ""
        failure = f"{capture.runner} ended without a whole report{said}"
    if full := re.fullmatch(r"events (\d+)", session.error or ""):
        raise ProfilerFull(failure, capture.log, int(full[1]))
    raise RunError(failure + _position(session, model), capture.log)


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


def _verdict(
    image: Image, model: Model, seen: Readout, answer: Callable[[float], oracle.Expectation]
) -> Verdict:
    try:
        expected = answer(_default_timeout(model, (seen.warmup or 0) + len(seen.iterations)))
    except oracle.OracleUnavailable as reason:
        return Verdict("unchecked", str(reason))
    return judge(model, image.manifest.watches, seen, expected)


def _result(
    image: Image, model: Model, elf: Elf, capture: Capture, seen: Readout, verdict: Verdict
) -> Result:
    manifest = image.manifest
    try:
        result = assemble(seen, seen.measure or capture.measure, model)
    except GraphMismatch as error:
        raise RunError("the profile's rows are not the model's operators", capture.log) from error
    notes = [*result.notes, *capture.notes]
    if result.measure != capture.measure:
        notes.append(
            f"mcycle advanced by one for each instruction, so these are not {capture.measure}."
        )
    if not image.is_intact(ELF):
        notes.append("The image was rebuilt by hand, so the recorded flags may not be its own.")
    tools = {"kbench": __version__, **capture.tools}
    if version := oracle.oracle_version():
        tools["tflite-micro"] = version
    if manifest.library_sha256:
        tools["tflm-library"] = manifest.library_sha256
    if seen.checked_operators == 0:
        notes.append("The library has no profiling, so only the model's outputs were checked.")
    if manifest.options.runtime == "tflm" and verdict.outputs == "mismatch":
        notes.append(
            "TFLM versions round a few operators differently (SUB, RELU, LEAKY_RELU), so a "
            "difference of one step there may only mean that the oracle is another version."
        )
    sections = elf.section_sizes()
    return replace(
        result,
        outputs=verdict.outputs,
        outputs_reason=verdict.reason,
        mismatch_index=verdict.operator,
        arena_size=manifest.arena_size,
        sections=sections,
        memory=budget(manifest.target, manifest.placement, sections),
        model=manifest.model,
        input=manifest.input,
        target=manifest.target.name,
        isa=manifest.target.isa,
        runner=capture.runner,
        runtime=manifest.options.runtime,
        vector_share=capture.vector_shares.get(seen.iterations[-1]) if seen.iterations else None,
        kernels=kernels_name(manifest.options.kernels)
        if manifest.options.runtime == "builtin"
        else None,
        compiler=manifest.compiler,
        flags=manifest.flags,
        tools=tools,
        timing=dict(capture.timing),
        log=str(capture.log),
        notes=tuple(notes),
    )
