"""The user's own source files, which are copied into the build folder and compiled with it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.files import headers_below, read_limited
from kbench.config.kinds import Contents
from kbench.config.options import Options
from kbench.runtimes.sources import Unit, with_includes

FOLDER = "user"
COMPILED = (".cc", ".cpp", ".c", ".S")
HEADERS = (".h", ".hpp", ".inc")
SUFFIXES = (*COMPILED, *HEADERS)
_MAX_BYTES = 2**26


def read_sources(paths: Iterable[Path]) -> dict[str, bytes]:
    """By their paths in the build folder."""
    files: dict[str, bytes] = {}
    for path in paths:
        if path.suffix not in SUFFIXES or not re.fullmatch(r"\w[\w.-]*", path.name, re.ASCII):
            raise InputError(
                f"cannot build {path}: name it with letters, digits and _ alone, ending in "
                + ", ".join(SUFFIXES)
            )
        data = read_limited(path, "source file", _MAX_BYTES)
        if files.setdefault(f"{FOLDER}/{path.name}", data) != data:
            raise InputError(f"two source files are named {path.name}; rename one")
    return files


def files_of(contents: Contents | None, path: Path) -> list[Path]:
    """What a build may read, of all that an option's path leads to."""
    if contents == "headers":
        return list(headers_below(path))
    if contents == "sources":
        return sorted(p for p in path.iterdir() if p.suffix in SUFFIXES and p.name[0] != ".")
    return [path]


def read_folder(folder: Path) -> dict[str, bytes]:
    files = read_sources(files_of("sources", folder))
    if not any(name.endswith(COMPILED) for name in files):
        raise InputError(f"the folder {folder} has no kernel; write one with `kbench kernel new`")
    return files


def read_user_files(options: Options) -> dict[str, bytes]:
    if folder := options.kernel_folder:
        return read_folder(folder)
    return read_sources(map(Path, options.source))


def with_their_includes(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: data for own in files for name, data in with_includes(own, files).items()}


def user_units(files: Mapping[str, bytes], flags: tuple[str, ...] = ()) -> tuple[Unit, ...]:
    by_suffix = {".c": (*flags, "-xc", "-std=gnu11"), ".S": ()}
    return tuple(
        Unit(name, by_suffix.get(Path(name).suffix, flags), is_users=True)
        for name in files
        if name.endswith(COMPILED)
    )
