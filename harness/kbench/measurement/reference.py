"""Where Google's interpreter gives no answer, the reference kernels' stands in for it."""

import tempfile
from dataclasses import replace
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import KbenchError
from kbench.builder.image import Image
from kbench.builder.toolchain import find_toolchain
from kbench.check.oracle import Expectation
from kbench.check.steadiness import with_steadiness
from kbench.check.verdict import judge
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.config.options import Options, RunOptions
from kbench.config.settings import Settings
from kbench.measurement.builds import built
from kbench.measurement.execution import Execution, execute, low_divide_excuse
from kbench.measurement.plan import Plan, target_of
from kbench.model.source import ModelSource
from kbench.runners.catalog import Runner, choose_runner
from kbench.runtimes.catalog import runtime_of
from kbench.target.spec import Target


def against_reference(done: Execution, runner: Runner, timeout: float | None) -> Execution:
    options, verdict = done.image.manifest.options, done.verdict
    is_reference = not runtime_of(options).is_library and options.kernels == REFERENCE_KERNELS
    if not done.lacks_oracle or is_reference:
        return done
    progress.step("Running the reference kernels, to check the outputs")
    try:
        seen = _reference_run(done, runner, timeout).readout
    except KbenchError as error:
        reason = f"{done.lacks_oracle}. Nor did the reference kernels run: {error}"
        is_unchecked = verdict.outputs == "unchecked"
        return replace(done, verdict=replace(verdict, finding=reason)) if is_unchecked else done
    expected = Expectation(seen.digests, seen.outputs, seen.history)
    excuse = low_divide_excuse(done.image, done.model, runner)
    watches = done.image.manifest.watches
    keeps = runtime_of(options).keeps_unwritten
    found = judge(done.model, watches, done.readout, expected, excuse, verdict.tolerance, keeps)
    found = found if found.outputs == "unchecked" else replace(found, against=("reference",))
    return replace(done, verdict=with_steadiness(found, done.model, done.readout, expected))


def _reference_run(done: Execution, runner: Runner, timeout: float | None) -> Execution:
    """On the default target, which is quick and has room; or else on the run's own simulator."""
    target = target_of(Options())
    try:
        default = choose_runner(target, Settings({})).runner
        default.check(target, RunOptions())
    except KbenchError:
        if not runner.is_repeatable:
            raise
        return _run(done, done.image.manifest.target, runner, timeout)
    return _run(done, target, default, timeout)


def _run(done: Execution, target: Target, runner: Runner, timeout: float | None) -> Execution:
    image, seen = done.image, done.readout
    warmup, timed = (seen.warmup or 0, len(seen.iterations)) if done.model.outputs_vary else (0, 1)
    # None of the user's flags, which may be what is wrong.
    options = Options(input="inputs.bin", warmup=warmup, iterations=timed, prints_all=True)
    with (
        tempfile.TemporaryDirectory(prefix="kbench-") as scratch,
        built(_plan(image, target, options, Path(scratch))) as reference,
    ):
        return execute(reference, runner, RunOptions(), timeout)


def _plan(image: Image, target: Target, options: Options, folder: Path) -> Plan:
    model, inputs = ((image.folder / name).read_bytes() for name in ("model.tflite", "inputs.bin"))
    source = ModelSource(image.manifest.model.name, image.folder, model)
    return Plan(source, target, options, find_toolchain(target, options), inputs, {}, folder)
