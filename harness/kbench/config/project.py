"""Defaults that belong to a project and not to one command: `kbench.toml` and the environment."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from kbench.base import progress, storage
from kbench.base.errors import InputError
from kbench.config import trust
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
    is_trusted: bool = True

    @property
    def value(self) -> Any:
        try:
            value = table()[self.name].parse(self.written)
        except InputError as error:
            raise InputError(f"{self.origin}: {error}") from error
        if not self.is_trusted and trust.can_run_programs(self.name, value):
            raise trust.refusal(self.origin, self.name)
        if self.name == "toolchain":  # it is asked for its version before anything else is said
            progress.notice(f"{self.origin} names the toolchain {value}, which kbench runs")
        return value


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
        is_trusted = bool(os.environ.get("KBENCH_PROJECT")) or not trust.is_owned_by_another(path)
        for name, written in read_project_file(path).items():
            if name in table():
                located = table()[name].kind.located(written, path.parent)
                found[name] = Inherited(name, located, str(path), is_trusted)
    for name, variable in _VARIABLES.items():
        if paths := os.environ.get(variable, "").strip(os.pathsep):
            found[name] = Inherited(name, paths, variable)
    return found


def default(name: str) -> Any:
    """None if the project does not set that option."""
    inherited = defaults().get(name)
    if inherited and name == "target":  # whose file may name a command
        progress.notice(f"{inherited.origin} sets target = {inherited.value}")
    return inherited and inherited.value
