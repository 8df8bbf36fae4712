"""Compiles the user's models of custom hardware for this host, into libraries that are cached."""

import platform
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kbench.base import cache, progress, resources
from kbench.base.digests import ABSENT, digest_of_file, digest_of_values
from kbench.base.errors import BuildError, InputError
from kbench.base.files import make_folder
from kbench.base.processes import output_of
from kbench.base.text import printable
from kbench.builder import dependencies
from kbench.builder.toolchain import zig_environment, zig_path
from kbench.target.custom_hardware import Unit
from kbench.target.spec import Target

_PART = "custom"
_OURS = resources.SIM / "custom"
# `char` is unsigned on RISC-V, for which such models are often written, and hardware wraps.
_FLAGS = (
    *("-O2", "-g0", "-mcpu=baseline", "-fPIC", "-fvisibility=hidden", "-ffunction-sections"),
    *("-funsigned-char", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-w", "-UNDEBUG"),
    "-DCFU_SOFTWARE_DEFINED",
)
_AS_C = ("cc", "-x", "c", "-std=gnu17")
_AS_CXX = ("c++", "-x", "c++", "-std=gnu++17", "-fno-exceptions", "-fno-threadsafe-statics")
_LINK = ("-shared", "-O2", "-mcpu=baseline", "-Wl,--gc-sections", "-Wl,-z,defs", "-lm")
_OF_THE_CXX_LIBRARY = re.compile(r"undefined.* symbol: .*(std::|__cxa|__dynamic_cast|operator )")


@dataclass(frozen=True)
class Library:
    path: Path
    files: dict[str, str]  # the digest of each that decides it; ABSENT for a header's rival

    @property
    def sources(self) -> list[Path]:
        return [Path(path) for path, sha in self.files.items() if sha != ABSENT]

    @property
    def digest(self) -> str:
        """The same wherever its files lie."""
        return digest_of_values(sorted((path.name, self.files[str(path)]) for path in self.sources))


def library_of(unit: Unit, target: Target) -> Library:
    """Tables that name the same source share a library, and so the model's state."""
    sharers = [each for each in target.custom_units if each.source == unit.source]
    roles = sorted({f"-DKBENCH_IS_{each.key.upper()}" for each in sharers})
    ours = [digest_of_file(path) for path in (*sorted(_OURS.iterdir()), Path(__file__))]
    recipe = unit.source, unit.more_sources, unit.include, unit.defines, roles
    key = digest_of_values(recipe, ours, zig_path(), sys.platform, platform.machine())
    if record := cache.fetch(_PART, key):
        library = _library(key, msgspec.msgpack.decode(record))
        is_current = all(digest_of_file(Path(p)) == sha for p, sha in library.files.items())
        if is_current and cache.is_sealed(library.path):
            return library
    _check_paths(unit)
    progress.step(f"Compiling {unit.name} for this host")
    with tempfile.TemporaryDirectory(dir=make_folder(resources.cache_folder(_PART))) as scratch:
        started = time.time_ns()
        draft, read = _Build(sharers, Path(scratch)).run(roles)
        library = _library(key, dependencies.digests(Path(scratch), read, started))
        draft.replace(library.path)
    cache.seal(library.path)
    cache.keep(_PART, key, msgspec.msgpack.encode(library.files))
    return library


def _library(key: str, files: dict[str, str]) -> Library:
    return Library(resources.cache_folder(_PART, f"{digest_of_values(key, files)}.so"), files)


def _check_paths(unit: Unit) -> None:
    wanted = [(path, Path.is_file, "file") for path in (unit.source, *unit.more_sources)]
    for path, is_there, kind in (*wanted, *((p, Path.is_dir, "folder") for p in unit.include)):
        try:
            if is_there(Path(path)):
                continue
        except OSError:
            pass
        raise InputError(
            f"the target's `{unit.key}` names {path}, and there is no such {kind}; "
            "give its path from the target file's folder"
        )


class _Build:
    def __init__(self, sharers: Sequence[Unit], folder: Path) -> None:
        self._sharers, self._unit, self._folder = sharers, sharers[0], folder
        self._searched = [
            f"-I{path}" for path in (Path(self._unit.source).parent, *self._unit.include)
        ]

    def run(self, roles: Sequence[str]) -> tuple[Path, list[str]]:
        """The library, and the user's files that decide it."""
        unit = self._unit
        first = [*_language(unit.source), *roles, "-include", unit.source, str(_OURS / "entry.c")]
        commands = [first, *([*_language(path), path] for path in unit.more_sources)]
        objects = [self._compile(words, str(number)) for number, words in enumerate(commands)]
        self._link(objects)
        return self._folder / "model.so", list(self._read())

    def _compile(self, words: Sequence[str | Path], stem: str) -> str:
        flags = [*_FLAGS, *(f"-D{each}" for each in self._unit.defines), *self._searched]
        said = self._zig(
            *words, *flags, f"-I{_OURS}", "-c", "-o", f"{stem}.o", "-MMD", "-MF", f"{stem}.d"
        )
        if said is not None:
            raise self._error("does not compile", said)
        return f"{stem}.o"

    def _link(self, objects: Sequence[str]) -> None:
        said = self._zig("cc", *objects, *_LINK, "-o", "model.so")
        if said and _OF_THE_CXX_LIBRARY.search(said):
            self._zig(*_AS_CXX, *_FLAGS, _OURS / "support.cpp", "-c", "-o", "support.o")
            said = self._zig("cc", *objects, "support.o", *_LINK, "-o", "model.so")
        if said and _OF_THE_CXX_LIBRARY.search(said):
            progress.step(f"Building the C++ library for {self._unit.name}, once")
            said = self._zig("c++", *objects, *_LINK, "-o", "model.so")
        if said is not None:
            raise self._error("does not link", said)

    def _zig(self, *words: str | Path) -> str | None:
        """What it said, if it failed."""
        status, said = output_of([zig_path(), *words], cwd=self._folder, env=zig_environment())
        return said if status else None

    def _read(self) -> Iterator[str]:
        names = [name for d in self._folder.glob("*.d") for name in dependencies.compiled_from(d)]
        for name in {*names, *dependencies.rivals(names, [*self._searched, f"-I{_OURS}"])}:
            if not any(map(Path(name).is_relative_to, (_OURS, zig_path().parent))):
                yield name

    def _error(self, what: str, said: str) -> BuildError:
        lines = [line for line in said.splitlines() if "error" in line] or [said[-200:]]
        cause = printable(lines[0].strip())
        if cause.startswith(str(_OURS / "entry.c")):
            wanted = dict.fromkeys(each for unit in self._sharers for each in unit.functions)
            cause = f"it must define {' and '.join(f'`{each}`' for each in wanted)}"
        elif "file not found" in cause:
            cause += "; add its folder to the table's `include`"
        elif "undefined" in cause:
            cause += "; add the file that defines it to the table's `more_sources`"
        return BuildError(f"the model {self._unit.name} {what} for this host: {cause}")


def _language(source: str) -> tuple[str, ...]:
    return _AS_C if source.endswith(".c") else _AS_CXX
