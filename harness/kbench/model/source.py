"""Finds the model that the user names: a `.tflite`, a C array or a bundled generator."""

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
from kbench.model import c_arrays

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

    def read(self, signature: str | None = None) -> "Model":
        from kbench.model.reader import read_model
        from kbench.model.signatures import entered_at

        data = _generators().generate(self.name) if self.data is None else self.data
        return entered_at(read_model(data, self.name), signature)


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
        return ModelSource("model", None, _unwrapped(data, Path("model"), None))
    if not isinstance(model, str | os.PathLike):
        raise TypeError(
            f"a model is a path, a bundled name or a .tflite's bytes, not {type(model).__name__}"
        )
    path = Path(model)
    # A bundled name means the bundled model, whatever is in the working folder; ./kws is a file.
    if isinstance(model, str) and model in bundled_models():
        return ModelSource(model, None, None)
    path, array = file_and_array(path)
    if not os.path.lexists(path):
        raise InputError(
            f"there is no model {model}; give the path of a .tflite file or a C array, or one of "
            + ", ".join(bundled_models())
        )
    data = _unwrapped(read_limited(path, "model", MAX_MODEL_BYTES), path, array)
    return ModelSource(printable(array or path.stem), path.absolute(), data)


def file_and_array(path: Path) -> tuple[Path, str | None]:
    """`models.cc:g_small` names one array of a file, unless a file has that whole name."""
    file, _, array = path.name.rpartition(":")
    if array and file.lower().endswith(c_arrays.SUFFIXES) and not os.path.lexists(path):
        return path.with_name(file), array
    return path, None


def _unwrapped(data: bytes, path: Path, wish: str | None) -> bytes:
    """The bytes of the model that source code holds. Anything else is left to the reader."""
    if data[4:8] == c_arrays.IDENTIFIER:
        return data
    if wish is None:
        found = dict(c_arrays.distinct_models(data, str(path)))
        if len(found) == 1:
            return found.popitem()[1]
    arrays = {array.name: array for array in c_arrays.model_arrays(data)}
    if wish in arrays:
        return arrays[wish].data(str(path))
    if arrays:
        problem = f"has no model named {wish}" if wish else "holds several models"
        raise InputError(
            f"{path} {problem}; choose from {', '.join(arrays)}, as in {path}:{next(iter(arrays))}"
        )
    if path.suffix.lower() in c_arrays.SUFFIXES and not data.startswith(b"version https://git-lfs"):
        raise InputError(
            f"{path} has no array that holds a TFLite model (none has the TFL3 identifier); give "
            "the source file with the array's numbers in it, or the .tflite"
        )
    return data
