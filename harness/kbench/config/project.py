"""Defaults that belong to a project and not to one command: `kbench.toml` and the environment."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from kbench.base import storage
from kbench.base.errors import InputError
from kbench.config.options import names_in, table

FORMAT_VERSION = 1
_FILE = "kbench.toml"
_VARIABLES = {"tflm_lib": "KBENCH_TFLM_LIB", "tflm_include": "KBENCH_TFLM_INCLUDE"}
# The environment of a kbench that is told every option, and must inherit none.
NO_PROJECT = {"KBENCH_PROJECT": "none", **dict.fromkeys(_VARIABLES.values(), "")}

_ProjectFile = msgspec.defstruct(
    "ProjectFile",
    [("format_version", Literal[1], 1), *((name, Any, None) for name in names_in("project"))],
    forbid_unknown_fields=True,
)


@dataclass(frozen=True)
class Inherited:
    name: str
    written: Any  # with its paths made absolute
    origin: str  # a file's path, or a variable's name

    @property
    def value(self) -> Any:
        try:
            return table()[self.name].parse(self.written)
        except InputError as error:
            raise InputError(f"{self.origin}: {error}") from error


def _project_file() -> Path | None:
    if named := os.environ.get("KBENCH_PROJECT"):
        return None if named == "none" else Path(named).absolute()
    candidates = (folder / _FILE for folder in (Path.cwd(), *Path.cwd().parents))
    return next((path for path in candidates if path.is_file()), None)


def read_project_file(path: Path) -> dict[str, Any]:
    document = storage.read_toml(path, "project file")
    storage.convert(document, _ProjectFile, FORMAT_VERSION, f"project file {path}")
    return document


def defaults() -> dict[str, Inherited]:
    """By option. The environment wins over the file."""
    found = {}
    if path := _project_file():
        for name, written in read_project_file(path).items():
            if name in table():
                located = table()[name].kind.located(written, path.parent)
                found[name] = Inherited(name, located, str(path))
    for name, variable in _VARIABLES.items():
        if paths := os.environ.get(variable, "").strip(os.pathsep):
            found[name] = Inherited(name, paths, variable)
    return found


def default(name: str) -> Any:
    """None if the project does not set that option."""
    inherited = defaults().get(name)
    return inherited and inherited.value
