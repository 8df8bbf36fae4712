"""`kbench.parse`."""

from typing import Any

from kbench.base.files import PathLike
from kbench.base.units import Quantity
from kbench.builder.image import Image
from kbench.comparison.demands import Demands
from kbench.config.options import PARSE
from kbench.config.settings import settle
from kbench.measurement.parsing import parse_log
from kbench.model.source import ModelLike
from kbench.result.record import Result


def parse(
    log: PathLike,
    model: ModelLike | Image | None = None,
    *,
    measure: str | None = None,
    clock: Quantity | None = None,
    **arguments: Any,
) -> Result:
    """Reads a console capture; `-` is standard input.

    With `model`, rows are matched to its graph; if it is the image that ran, or its folder, the
    outputs are checked too. `measure` says what the ticks counted, and `clock` how fast: in hertz,
    or as text such as `50MHz`. The other keywords are the gates and `label`, as for `run`.
    """
    settings = settle({**arguments, "clock": clock}, PARSE, inherits=False)
    demands = Demands(settings.gates)
    return demands.judge(parse_log(log, model, measure, settings))[0]
