"""`kbench.export`."""

from typing import Any

from kbench.base.files import PathLike
from kbench.config.options import RUN
from kbench.config.settings import settle
from kbench.exports.record import Export
from kbench.exports.shipping import export_model
from kbench.model.source import ModelLike


def export(
    model: ModelLike, output: PathLike | None = None, *, name: str | None = None, **arguments: Any
) -> Export:
    """Writes `model` and its kernels into the folder `output`, as source for your own firmware.

    Every symbol begins with `name`, which by default is made from the model's. The other keywords
    are the options of `kbench run`, with `_` for `-`. None means the default.
    """
    return export_model(model, name, settle({**arguments, "output": output}, RUN))
