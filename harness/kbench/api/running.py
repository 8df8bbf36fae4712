"""`run`: an image is built if need be, run, parsed and checked."""

import math
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from kbench import progress, resources
from kbench.api.building import built
from kbench.api.settings import BuildArguments, normalised, resolve
from kbench.builder.elf import Elf
from kbench.builder.image import ELF, Image, open_image
from kbench.check import oracle
from kbench.check.verdict import Verdict, judge
from kbench.errors import InputError, RunError
from kbench.files import PathLike, make_folder
from kbench.model.graph import Model
from kbench.model.macs import count_macs
from kbench.model.reader import read_model
from kbench.model.source import bundled_models
from kbench.parser.failures import describe_failure
from kbench.parser.follower import Follower
from kbench.parser.lines import read_lines
from kbench.parser.measurement import Measurement
from kbench.parser.session import Session, read_session
from kbench.result.assemble import GraphMismatch, assemble
from kbench.result.record import Result
from kbench.runners.capture import Capture, Request
from kbench.runners.choice import Runner, choose_runner
from kbench.target.placement import budget
from kbench.units import Quantity, parse_clock
from kbench.version import __version__


class _ProfilerFull(RunError):
    def __init__(self, message: str, log: Path, events: int) -> None:
        super().__init__(message, log)
        self.events = events


def run(
    model: PathLike | Image,
    *,
    runner: str | None = None,
    timeout: float | None = None,
    clock: Quantity | None = None,
    **arguments: Unpack[BuildArguments],
) -> Result:
    """Measures a model, a built folder or an `Image`.

    Wrong outputs do not raise: see `Result.outputs`. `timeout` is in seconds, and by default
    grows with the model. `clock` is in hertz, or text such as `50MHz`.
    """
    clock_hz = None if clock is None else parse_clock(clock)
    if timeout is not None and not 0 < timeout < math.inf:
        raise InputError(f"--timeout is {timeout:g}; give a number of seconds above 0")
    if isinstance(model, Image) or (model not in bundled_models() and Path(model).is_dir()):
        image = model if isinstance(model, Image) else open_image(Path(model))
        _refuse_build_options(image, arguments)
        return _measure(image, choose_runner(runner, image.manifest.target), timeout, clock_hz)
    settings = resolve(model, arguments)
    chosen = choose_runner(runner, settings.target)
    try:
        with built(settings) as image:
            return _measure(image, chosen, timeout, clock_hz)
    except _ProfilerFull as full:  # only a run shows how often a WHILE turns
        arguments["max_events"] = full.events
    with built(resolve(model, arguments)) as image:
        return _measure(image, chosen, timeout, clock_hz)


def _refuse_build_options(image: Image, arguments: BuildArguments) -> None:
    """An option that a built folder cannot honour must not be passed over in silence."""
    manifest = image.manifest
    for name, value in normalised(arguments).items():
        built_with = (
            manifest.target.name if name == "target" else getattr(manifest.options, name, None)
        )
        if value != built_with:
            raise InputError(
                f"{image.folder} is already built, and not with this --{name.replace('_', '-')}; "
                "leave the option out, or give the model instead of the folder"
            )


def _measure(image: Image, runner: Runner, timeout: float | None, clock_hz: float | None) -> Result:
    manifest, options = image.manifest, image.manifest.options
    for name in ("model.tflite", "inputs.bin"):
        if not image.is_intact(name):
            raise InputError(f"{image.folder / name} is missing or changed; build again")
    elf = Elf(image.elf)
    model = read_model((image.folder / "model.tflite").read_bytes(), manifest.model.name)
    limit = timeout or _default_timeout(model, options.warmup + options.iterations + 1)
    request = Request(_new_run_folder(image), limit, Follower(manifest.build_id))

    planned = oracle.Schedule.of(model, options.warmup, options.iterations)
    with oracle.consult(image, model, planned) as answer:  # it works while the image runs
        progress.step(f"Running {model.name}")
        capture = runner.run(image, request)
        seen = _measurement(image, model, elf, capture)
        progress.step("Checking the outputs")
        schedule = oracle.Schedule.of(model, seen.warmup or 0, len(seen.iterations))
        if schedule == planned:
            verdict = _verdict(image, model, seen, answer)
        else:  # rebuilt by hand with other defines
            with oracle.consult(image, model, schedule) as second_answer:
                verdict = _verdict(image, model, seen, second_answer)

    result = replace(_result(image, model, elf, capture, seen, verdict), clock_hz=clock_hz)
    result.save(request.folder / "result.json")
    return result


def _default_timeout(model: Model, inferences: int) -> float:
    """Ten times what soft float would need on Spike, and a minute more."""
    work = sum(count_macs(op) + 4 * sum(t.size for t in op.outputs) for _, op in model.operators())
    return round(60 + inferences * work * 1e-5)


def _new_run_folder(image: Image) -> Path:
    prefix = time.strftime("%Y%m%d-%H%M%S-")
    try:
        return Path(tempfile.mkdtemp(prefix=prefix, dir=make_folder(image.folder / "runs")))
    except (InputError, OSError):  # a read-only folder can still be run
        return Path(
            tempfile.mkdtemp(prefix=prefix, dir=make_folder(resources.cache_folder("runs")))
        )


def _measurement(image: Image, model: Model, elf: Elf, capture: Capture) -> Measurement:
    session = read_session(read_lines(capture.log))
    failure = describe_failure(session, elf.functions_at) or capture.failure
    if failure is None and session.measurement:
        if session.build_id != image.manifest.build_id:
            raise RunError(f"{image.elf} is not the image that was built; build again", capture.log)
        samples = session.measurement.iterations
        if capture.totals not in (None, (len(samples), sum(samples))):
            raise RunError("the output header in memory disagrees with the log", capture.log)
        return session.measurement
    if failure is None:
        said = f": {session.remarks[-1]}" if session.remarks else ""
        failure = f"{capture.runner} ended without a whole report{said}"
    if full := re.fullmatch(r"events (\d+)", session.error or ""):
        raise _ProfilerFull(failure, capture.log, int(full[1]))
    raise RunError(failure + _position(session, model), capture.log)


def _position(session: Session, model: Model) -> str:
    if session.phase is None:
        return "; the image printed nothing"
    operators = model.main.operators
    at = session.operator
    operator = (
        f", operator {at} ({operators[at].type})" if at is not None and at < len(operators) else ""
    )
    return f"; phase: {session.phase}{operator}"


def _verdict(
    image: Image, model: Model, seen: Measurement, answer: Callable[[float], oracle.Expectation]
) -> Verdict:
    try:
        expected = answer(_default_timeout(model, (seen.warmup or 0) + len(seen.iterations)))
    except oracle.OracleUnavailable as reason:
        return Verdict("unchecked", str(reason))
    return judge(model, image.manifest.watches, seen, expected)


def _result(
    image: Image, model: Model, elf: Elf, capture: Capture, seen: Measurement, verdict: Verdict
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
        kernels=manifest.options.kernels if manifest.options.runtime == "builtin" else None,
        compiler=manifest.compiler,
        flags=manifest.flags,
        tools=tools,
        log=str(capture.log),
        notes=tuple(notes),
    )
