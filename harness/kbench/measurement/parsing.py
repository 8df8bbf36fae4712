"""Reads a log with whatever is known of it: nothing, its model or its build folder."""

from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.builder.image import Image, built_folder
from kbench.config.settings import Settings
from kbench.model.source import ModelLike
from kbench.result.from_log import result_of_log
from kbench.result.record import Result


def parse_log(
    log: PathLike, model: ModelLike | Image | None, measure: str | None, settings: Settings
) -> Result:
    if model is not None and (folder := built_folder(model)):
        from kbench.measurement.saved_log import checked_log  # it loads all that a run needs

        return checked_log(log, folder, measure, settings)
    assert not isinstance(model, Image)
    if settings.run.tolerance:
        raise InputError("--tolerance is for checked outputs; give --model the build folder")
    return result_of_log(log, model, measure, settings)
