"""`kbench.parse`."""

from typing import Any

from kbench.base.files import PathLike
from kbench.base.units import Quantity
from kbench.comparison.demands import Demands
from kbench.config.options import PARSE
from kbench.config.settings import settle
from kbench.model.source import ModelLike
from kbench.result.from_log import result_of_log
from kbench.result.record import Result


def parse(
    log: PathLike,
    model: ModelLike | None = None,
    *,
    measure: str | None = None,
    clock: Quantity | None = None,
    **arguments: Any,
) -> Result:
    """Reads a console capture; `-` is standard input.

    With `model`, rows are matched to its graph. `measure` says what the ticks counted, and
    `clock` how fast: in hertz, or as text such as `50MHz`. The other keywords are the gates and
    `label`, as for `run`.
    """
    settings = settle({**arguments, "clock": clock}, PARSE, inherits=False)
    demands = Demands(settings.gates)
    return demands.judge(result_of_log(log, model, measure, settings))[0]
