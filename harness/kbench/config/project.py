"""Settings that belong to a project and not to one command: `kbench.toml` and the environment."""

import os
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from kbench.base import storage

FORMAT_VERSION = 1
_FILE = "kbench.toml"


class ProjectFile(Struct, forbid_unknown_fields=True):
    format_version: Literal[1] = 1
    tflm_lib: str | list[str] | None = None
    tflm_include: str | list[str] | None = None
    toolchain: str | None = None
    opt: str | int | None = None
    cflags: str | None = None


def _project_file() -> Path | None:
    chosen = os.environ.get("KBENCH_PROJECT")
    if chosen:
        return None if chosen == "none" else Path(chosen).absolute()
    candidates = (folder / _FILE for folder in (Path.cwd(), *Path.cwd().parents))
    return next((path for path in candidates if path.is_file()), None)


def read_project_file(path: Path) -> ProjectFile:
    document = storage.read_toml(path, "project file")
    return storage.convert(document, ProjectFile, FORMAT_VERSION, f"project file {path}")


def _from_file(path: Path) -> dict[str, Any]:
    file = read_project_file(path)
    found = {key: value for key, value in structs.asdict(file).items() if value is not None}
    del found["format_version"]
    for key in found.keys() & {"tflm_lib", "tflm_include"}:
        names = [found[key]] if isinstance(found[key], str) else found[key]
        found[key] = [str(path.parent / Path(name).expanduser()) for name in names]
    if file.toolchain and "/" in file.toolchain:
        found["toolchain"] = str(path.parent / Path(file.toolchain).expanduser())
    return found


def defaults() -> dict[str, Any]:
    """Build options by name. The environment wins over the file."""
    path = _project_file()
    found = _from_file(path) if path else {}
    for key in ("tflm_lib", "tflm_include"):
        if paths := [p for p in os.environ.get(f"KBENCH_{key.upper()}", "").split(os.pathsep) if p]:
            found[key] = paths
    return found
