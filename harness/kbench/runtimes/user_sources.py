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
BESIDE_KERNELS = f"{FOLDER}0"  # for --source, where a folder of kernels has the usual place
_MAX_BYTES = 2**26


def home(position: int) -> str:
    """Where the build keeps one of a stack's folders. It is that folder's namespace too."""
    return f"{FOLDER}{position + 1}" if position else FOLDER


def is_users(name: str) -> bool:
    """Whether a path in the build folder is of one of the user's files."""
    return bool(re.match(rf"{FOLDER}\d*/", name))


def read_sources(paths: Iterable[Path], place: str = FOLDER) -> dict[str, bytes]:
    """By their paths in the build folder."""
    files: dict[str, bytes] = {}
    for path in paths:
        if path.suffix not in SUFFIXES or not re.fullmatch(r"\w[\w.-]*", path.name, re.ASCII):
            raise InputError(
                f"cannot build {path}: name it with letters, digits and _ alone, ending in "
                + ", ".join(SUFFIXES)
            )
        data = read_limited(path, "source file", _MAX_BYTES)
        if files.setdefault(f"{place}/{path.name}", data) != data:
            raise InputError(f"two source files are named {path.name}; rename one")
    return files


def files_of(contents: Contents | None, path: Path) -> list[Path]:
    """What a build may read, of all that an option's path leads to."""
    if contents == "headers":
        return list(headers_below(path))
    if contents == "sources":
        return sorted(p for p in path.iterdir() if p.suffix in SUFFIXES and p.name[0] != ".")
    return [path]


def read_folder(folder: Path, place: str = FOLDER) -> dict[str, bytes]:
    files = read_sources(files_of("sources", folder), place)
    if not any(name.endswith(COMPILED) for name in files):
        raise InputError(f"the folder {folder} has no kernel; write one with `kbench kernel new`")
    return files


def read_user_files(options: Options) -> dict[str, bytes]:
    files = read_sources(map(Path, options.source), _source_place(options))
    for position, folder in enumerate(options.kernel_folders):
        files |= read_folder(folder, home(position))
    return files


def _source_place(options: Options) -> str:
    return BESIDE_KERNELS if options.kernel_folders else FOLDER


def given_as_source(files: Mapping[str, bytes], options: Options) -> dict[str, bytes]:
    """Those of --source, and not of a folder of kernels."""
    place = f"{_source_place(options)}/"
    return {name: data for name, data in files.items() if name.startswith(place)}


def with_their_includes(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: data for own in files for name, data in with_includes(own, files).items()}


def user_units(files: Mapping[str, bytes], flags: tuple[str, ...] = ()) -> tuple[Unit, ...]:
    by_suffix = {".c": (*flags, "-xc", "-std=gnu11"), ".S": ()}

    def unit(name: str) -> Unit:
        place, own = name.partition("/")[0], by_suffix.get(Path(name).suffix, flags)
        # Every folder of a stack calls its namespace `user`.
        renaming = () if place in (FOLDER, BESIDE_KERNELS) else (f"-D{FOLDER}={place}",)
        return Unit(name, (*own, *renaming), is_users=True)

    return tuple(unit(name) for name in files if name.endswith(COMPILED))
