from typing import Any

import click

from kbench.cli.options import TopicCommand, all_option, json_option, table_options
from kbench.cli.output import deliver_judged
from kbench.config.options import RUN
from kbench.config.settings import settle


@click.command(cls=TopicCommand)
@click.argument("model", metavar="MODEL|DIR")
@table_options(RUN)
@all_option
@json_option
def run(model: str, shows_all: bool, json_path: str | None, **options: Any) -> int:
    """Build if needed, run, check the outputs and report.

    MODEL is a .tflite, a C array or a name from `kbench models`; DIR is from `kbench build`.
    """
    from kbench.base.destinations import RESULT, Destination
    from kbench.comparison.demands import Demands
    from kbench.measurement.destinations import check_files
    from kbench.measurement.runs import run_model

    settings = settle(options, RUN)
    check_files(model, settings, Destination("--json", json_path, RESULT))
    demands = Demands(settings.gates)
    result = run_model(model, settings, demands.expected)
    return deliver_judged(result, demands, json_path, shows_all)
