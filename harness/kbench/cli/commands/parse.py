from typing import Any

import click

from kbench.cli.options import TopicCommand, all_option, json_option, log_options, table_options
from kbench.cli.output import deliver_judged
from kbench.config.options import PARSE
from kbench.config.settings import settle


@click.command(cls=TopicCommand)
@click.argument("log", metavar="LOG|-")
@log_options
@table_options(PARSE)
@all_option
@json_option
def parse(
    log: str,
    model: str | None,
    measure: str | None,
    shows_all: bool,
    json_path: str | None,
    **options: Any,
) -> int:
    """Read a console capture of TFLM's MicroProfiler.

    For the log of an image that kbench built, give --model its folder to check the outputs.
    """
    from kbench.base.destinations import RESULT, Destination, check_destinations
    from kbench.comparison.demands import Demands
    from kbench.measurement.parsing import parse_log

    settings = settle(options, PARSE, inherits=False)
    expected = settings.gates.expect
    inputs: dict[str, list[object]] = {
        "the log": [log],
        "the model": [model],
        "the file of --expect": [expected],
    }
    check_destinations([Destination("--json", json_path, RESULT)], inputs)
    demands = Demands(settings.gates)
    return deliver_judged(parse_log(log, model, measure, settings), demands, json_path, shows_all)
