"""A log that was captured elsewhere becomes a result. Its build folder checks its outputs."""

from pathlib import Path

from msgspec.structs import replace

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.builder.elf import Elf
from kbench.builder.folder import locked_if_built
from kbench.builder.image import Image, open_image
from kbench.check import oracle
from kbench.check.notes import notes_on
from kbench.config.settings import Settings
from kbench.log.readout import Readout
from kbench.measurement.execution import Execution, checked_by, model_of
from kbench.measurement.reference import against_reference
from kbench.model.graph import Model
from kbench.result.assembly import GraphMismatch, operators_of
from kbench.result.from_log import check_measure, readout_of_log, result_of_readout
from kbench.result.record import Result
from kbench.runners.capture import Capture
from kbench.runners.catalog import RUNNERS
from kbench.runtimes.catalog import runtime_of


def checked_log(log: PathLike, folder: Path, measure: str | None, settings: Settings) -> Result:
    check_measure(measure)
    with locked_if_built(folder):
        image = open_image(folder)
        model, manifest = model_of(image), image.manifest
        seen = readout_of_log(log, None)
        _refuse_other_log(seen, image)
        try:
            ops = operators_of(seen, model)
        except GraphMismatch as error:
            raise InputError(
                f"the profile's rows are not the operators of {folder}; build and run it again"
            ) from error
        result = result_of_readout(log, seen, ops, manifest.model, measure, settings)
        done = _checked(image, model, seen, Path(log), settings.run.tolerance)
    verdict, runtime = done.verdict, runtime_of(manifest.options)
    notes = notes_on(verdict, model, done.lacks_oracle, runtime.rounds_by_version)
    return replace(
        result,
        **done.findings(settings.run.tolerance),
        input=manifest.input,
        notes=(*result.notes, *manifest.notes, *manifest.warnings, *notes),
    )


def _refuse_other_log(seen: Readout, image: Image) -> None:
    if seen.build_id is None:
        raise InputError(
            f"the log is not from an image of kbench's, so {image.folder} cannot check it; "
            "give --model the .tflite file"
        )
    if seen.build_id != image.manifest.build_id:
        raise InputError(
            f"the log is from build {seen.build_id}, and {image.folder} holds build "
            f"{image.manifest.build_id}; give the folder of the image that ran"
        )


def _checked(image: Image, model: Model, seen: Readout, log: Path, tolerance: int) -> Execution:
    progress.step("Checking the outputs")
    runner = RUNNERS["command"]  # as little is known of what ran it
    schedule = oracle.Schedule.of(model, seen.warmup or 0, len(seen.iterations))
    with oracle.consult(image, model, schedule) as answer:
        checked = checked_by(image, model, seen, answer, runner, tolerance)
    capture = Capture(log, runner.name, "ticks", {})
    done = Execution(image, model, Elf(image.elf), capture, seen, *checked)
    return against_reference(done, runner, None)
