"""`kbench.build`."""

from typing import Any

from kbench.base.files import PathLike
from kbench.builder.image import Image
from kbench.config.options import BUILD
from kbench.config.settings import settle
from kbench.measurement.builds import build_model
from kbench.model.source import ModelLike


def build(model: ModelLike, *, save: PathLike | None = None, **arguments: Any) -> Image:
    """Builds `model`, unless it is already built: a `.tflite` path, its bytes or a bundled name.

    The keywords are the options of `kbench build`, with `_` for `-`. None means the default.
    """
    return build_model(model, settle({**arguments, "save": save}, BUILD))
