"""One call for advice: its arguments are checked, it is measured, and its files are written."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kbench.advice.forms import FORMS, form_of
from kbench.advice.record import Advice
from kbench.advice.search import find_advice
from kbench.advice.tasks import read_tasks
from kbench.advice.trials import Bench, Trial
from kbench.base.destinations import ADVICE, Destination, write_product
from kbench.base.files import PathLike
from kbench.config.options import ADVISE, table
from kbench.config.settings import settle
from kbench.measurement.destinations import check_files
from kbench.sweeps.sweep import check_workers

_DEFAULT_FOLDER = "kbench-out/advise"


def give_advice(
    models: Sequence[PathLike],
    options: Mapping[str, Any],
    output: PathLike | None,
    reports: Sequence[PathLike],
    jobs: int | None,
    scheduler: str | None,
    json_path: str | None = None,  # which is only checked
) -> Advice:
    check_workers(jobs, scheduler, output)
    settings, tasks = settle(options, ADVISE), read_tasks(models)
    files = [(Destination("--report", path, ADVICE), form_of(path)) for path in reports]
    outputs = [Destination("--json", json_path, ADVICE), *(file for file, _ in files)]
    for task in tasks:
        check_files(task.source, settings, *outputs)
    arguments = {name: table()[name].kind.written(v) for name, v in settings.given.items()}
    if not settle({}, ["deadline"]).has("deadline"):  # a project's would need the clock
        arguments.pop("clock", None)  # so that advice at another clock makes no new run
    if not any(map(settings.has, ("iterations", "input"))):
        arguments["iterations"] = 1  # which halves the time of every run
    bench = Bench(Path(output or _DEFAULT_FOLDER), jobs, scheduler)
    trials = [Trial(task, task.source, arguments) for task in tasks]
    advice = find_advice(trials, settings.run.clock, bench)
    for file, form in files:
        write_product(file, FORMS[form](advice))
    return advice
