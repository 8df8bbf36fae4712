"""Finds the model that the user names: a `.tflite` path or a bundled generator."""

import importlib.util
import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from kbench.base import resources
from kbench.base.digests import digest
from kbench.base.errors import InputError
from kbench.base.files import PathLike, read_limited
from kbench.base.text import printable

if TYPE_CHECKING:
    from kbench.model.graph import Model

MAX_MODEL_BYTES = 256 * 2**20
ModelLike = PathLike | bytes | bytearray | memoryview


@dataclass(frozen=True)
class ModelSource:
    """A model that has been found but not yet decoded, which an unchanged build never needs."""

    name: str
    path: Path | None  # None unless it is a file
    data: bytes | None  # None for a bundled model

    @property
    def description(self) -> str:
        return bundled_models()[self.name] if self.data is None else ""

    @property
    def sha256(self) -> str | None:
        return None if self.data is None else digest(self.data)

    def read(self) -> "Model":
        from kbench.model.reader import read_model

        data = _generators().generate(self.name) if self.data is None else self.data
        return read_model(data, self.name)


@cache
def _generators() -> ModuleType:
    spec = importlib.util.spec_from_file_location("kbench_models", resources.MODELS / "__init__.py")
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def bundled_models() -> dict[str, str]:
    """Each bundled model's name and description."""
    return dict(_generators().DESCRIPTIONS)


def find_model(model: ModelLike) -> ModelSource:
    if isinstance(model, bytes | bytearray | memoryview):
        if len(data := bytes(model)) >= MAX_MODEL_BYTES:
            raise InputError(f"the model is past the limit of {MAX_MODEL_BYTES >> 20} MiB")
        return ModelSource("model", None, data)
    if not isinstance(model, str | os.PathLike):
        raise TypeError(
            f"a model is a path, a bundled name or a .tflite's bytes, not {type(model).__name__}"
        )
    path = Path(model)
    # A bundled name means the bundled model, whatever is in the working folder; ./kws is a file.
    if isinstance(model, str) and model in bundled_models():
        return ModelSource(model, None, None)
    if not os.path.lexists(path):
        raise InputError(
            f"there is no model {model}; give the path of a .tflite file or one of "
            + ", ".join(bundled_models())
        )
    data = read_limited(path, "model", MAX_MODEL_BYTES)
    return ModelSource(printable(path.stem), path.absolute(), data)
