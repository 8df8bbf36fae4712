"""The steps that every export takes, whichever runtime gives its files."""

import importlib
from pathlib import Path

from kbench.base.errors import InputError
from kbench.config.settings import Settings
from kbench.exports.folder import write_folder
from kbench.exports.naming import export_name
from kbench.exports.note import papers
from kbench.exports.record import Contents, Export
from kbench.measurement.plan import plan_build
from kbench.model.source import ModelLike
from kbench.runtimes.catalog import runtime_of, with_runtime


def export_model(model: ModelLike, name: str | None, settings: Settings) -> Export:
    settings = with_runtime(settings, links=False)
    if settings.handling.output is None:
        raise InputError("an export needs a folder to go in; give -o DIR")
    if not (exporter := runtime_of(settings.build).exporter):
        raise InputError(
            f"the {settings.build.runtime} runtime cannot be exported; give --runtime builtin"
        )
    settings.announce()
    plan = plan_build(model, settings, links=False)
    name = export_name(name, plan.source.name)
    contents: Contents = importlib.import_module(f"{__package__}.{exporter}").contents(plan, name)
    files = {**contents.files, **papers(plan, name, contents)}
    folder = Path(settings.handling.output).absolute()
    write_folder(folder, files)
    return Export(folder, name, tuple(sorted(files)), contents.facts)
