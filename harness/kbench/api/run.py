"""`kbench.run`."""

from collections.abc import Mapping, Sequence
from typing import Any

from kbench.base.files import PathLike
from kbench.base.units import Quantity
from kbench.builder.image import Image
from kbench.comparison.demands import Demands
from kbench.config.options import RUN
from kbench.config.settings import settle
from kbench.measurement.runs import run_model
from kbench.model.source import ModelLike
from kbench.result.record import Result


def run(
    model: ModelLike | Image,
    *,
    runner: str | None = None,
    timeout: float | None = None,
    port: str | None = None,
    load: str | None = None,
    timing: Mapping[str, int] | Sequence[str] = (),
    explain: bool = False,
    save: PathLike | None = None,
    clock: Quantity | None = None,
    **arguments: Any,
) -> Result:
    """Measures a model (a path, its bytes or a bundled name), a built folder or an `Image`.

    The keywords are the options of `kbench run`, with `_` for `-`. None means the default. Wrong
    outputs and a gate that is not met do not raise: see `Result.failures`. `input` and
    `expect_output` also take an array, or a list or a dict with one for each tensor.
    """
    arguments.update(runner=runner, timeout=timeout, port=port, load=load, timing=timing)
    arguments.update(explain=explain, save=save, clock=clock)
    settings = settle(arguments, RUN)
    demands = Demands(settings.gates)
    return demands.judge(run_model(model, settings, demands.expected))[0]
