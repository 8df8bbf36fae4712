"""The steps that every export takes, whichever runtime gives its files."""

import importlib
from dataclasses import fields, replace
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError, Shortfall
from kbench.comparison.demands import Demands
from kbench.config.options import Gates, names_of, table
from kbench.config.settings import Settings
from kbench.exports.folder import write_folder
from kbench.exports.naming import export_name
from kbench.exports.note import papers
from kbench.exports.record import Contents, Export, Job
from kbench.measurement.plan import plan_build
from kbench.measurement.runs import run_model
from kbench.model.source import ModelLike
from kbench.runtimes.catalog import runtime_of, with_runtime

_GATES = set(names_of(Gates)) - {"expect_output", "expect"}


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
    _judge(model, settings)
    parts = {field.name: getattr(plan, field.name) for field in fields(plan)}
    job = Job(**parts, expect_output=settings.gates.expect_output, tolerance=settings.run.tolerance)
    contents: Contents = importlib.import_module(f"{__package__}.{exporter}").contents(job, name)
    files = {**contents.files, **papers(job, name, contents)}
    folder = Path(settings.handling.output).absolute()
    write_folder(folder, files)
    return Export(folder, name, tuple(sorted(files)), contents.facts)


def _judge(model: ModelLike, settings: Settings) -> None:
    """A gate on the command must hold for what is shipped, and only a run can tell."""
    if _GATES.isdisjoint(settings.given):
        for name in settings.given.keys() & {"save", "expect"}:
            progress.warn(f"--{table()[name].flag} has no effect on an export; give it to a run")
        return
    given = {name: value for name, value in settings.given.items() if name != "output"}
    demands = Demands(settings.gates)
    result, _ = demands.judge(run_model(model, replace(settings, given=given), demands.expected))
    if result.failures:
        raise Shortfall(f"{'; '.join(result.failures)}; so nothing was exported")
