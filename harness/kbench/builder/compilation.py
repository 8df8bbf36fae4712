"""Compiles and links a rendered folder. Objects that no model affects are shared by a cache."""

import json
import os
import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import ninja

from kbench.base import cache, progress
from kbench.base.digests import digest, digest_of_values
from kbench.base.files import make_folder, write_atomically
from kbench.base.processes import output_of, spawn
from kbench.base.templates import fill
from kbench.builder import dependencies
from kbench.builder.failures import build_failure
from kbench.builder.toolchain import CXX_FLAGS, LENIENT, Toolchain
from kbench.runtimes.sources import Sources, Unit, with_includes
from kbench.runtimes.user_sources import HEADERS, is_users

BUILD_LOG = "build.log"
_LINK_LIST = "obj/link.d"

_NINJA_STATUS = "kbench-built %f of %t "


def ninja_file(sources: Sources, toolchain: Toolchain) -> bytes:
    return fill(
        "build.ninja",
        toolchain=toolchain,
        cxxflags=CXX_FLAGS,
        lenient=LENIENT,
        defines=sources.defines,
        archives=[word for word in toolchain.libraries if not word.startswith("-")],
        units=sources.units,
    )


def compile_units(folder: Path, sources: Sources, toolchain: Toolchain) -> set[str]:
    """Gives the outside files that the objects were made from."""
    started = time.time_ns()
    shutil.rmtree(folder / "obj", ignore_errors=True)
    make_folder(folder / "obj")
    shared = {u: _SharedObject(folder, u, sources, toolchain) for u in sources.units if u.is_shared}
    lists = {unit: names for unit, each in shared.items() if (names := each.fetch()) is not None}
    missing = [unit for unit in sources.units if unit not in lists]
    progress.step("Compiling")
    recompile(folder, missing, toolchain)
    for unit in missing:
        lists[unit] = _files_read(folder, unit, sources, toolchain)
        if unit in shared:
            shared[unit].keep(lists[unit], started)
    return {name for names in lists.values() for name in names if name not in sources.files}


def _files_read(folder: Path, unit: Unit, sources: Sources, toolchain: Toolchain) -> list[str]:
    """The outside ones. The user's code may reach any of the build's own, so it lists those too."""
    flags = (*toolchain.flags, *toolchain.flags_after(unit))
    listed = dependencies.compiled_from(folder / f"{unit.object}.d")
    names = dependencies.outside(folder, listed, sources.files, toolchain)
    users = [n for n in listed if is_users(n) or (unit.is_users and n in sources.files)]
    if dependencies.may_embed(folder, [*names, *users]):
        defines = sources.defines if unit.source == "benchmark.cc" else ()
        command = [*toolchain.compiler, *flags, *defines, "-E", unit.source]
        preprocessed = output_of(command, folder, toolchain.env)[1].encode()
        names += dependencies.embedded(folder, preprocessed, flags)
    own = {os.path.normpath(name) for name in (*listed, *names)} & sources.files.keys()
    names += dependencies.rivals(listed, toolchain.user_flags)
    names += dependencies.named_in_flags(folder, toolchain.user_flags)
    names = dependencies.outside(folder, names, sources.files, toolchain)
    return [*names, *sorted(own)] if unit.is_users else names


class _SharedObject:
    """A unit's entry in the cache: the list of the files that it read, and an object for each state
    that they have been in."""

    def __init__(self, folder: Path, unit: Unit, sources: Sources, toolchain: Toolchain) -> None:
        self._folder, self._object = folder, folder / unit.object
        self._own = sources.files
        # A new header of the user's may be found before one that is in use.
        headers = [n for n in sources.files if is_users(n) and n.endswith(HEADERS)]
        self._key = digest_of_values(
            "sealed",  # an older kbench may share the cache, and would link the seal
            (toolchain.identity, toolchain.compiler, toolchain.flags, toolchain.flags_after(unit)),
            {
                name: digest(text)
                for name, text in with_includes(unit.source, sources.files).items()
            },
            *([sorted(headers)] if unit.is_users else []),
        )
        self._list = f"{self._key}.json"

    def _entry(self, names: list[str], started: int) -> str:
        outside = (name for name in names if name not in self._own)
        state = dependencies.digests(self._folder, outside, started)
        state |= {name: digest(self._own[name]) for name in names if name in self._own}
        return f"{digest_of_values(self._key, state)}.o"

    def fetch(self) -> list[str] | None:
        if not (listed := cache.fetch("objects", self._list)):
            return None
        names: list[str] = json.loads(listed)
        if not (data := cache.fetch("objects", self._entry(names, time.time_ns()))):
            return None
        write_atomically(self._object, data)
        return names

    def keep(self, names: list[str], started: int) -> None:
        if (entry := self._entry(names, started)) == self._entry(names, time.time_ns()):
            cache.keep("objects", entry, self._object.read_bytes())
            cache.keep("objects", self._list, json.dumps(names).encode())


def link(folder: Path, sources: Sources, toolchain: Toolchain, script: str, elf: str) -> list[str]:
    """Gives the outside files that the image was made from."""
    objects = [unit.object for unit in sources.units]
    command = [*toolchain.compiler, *toolchain.link_flags, "-T", script, *objects]
    command += [*toolchain.libraries, "-o", elf]
    status, output = output_of(
        [*command, f"-Wl,--dependency-file={_LINK_LIST}"], folder, toolchain.env
    )
    if status and "--dependency-file" in output:  # before binutils 2.35 and LLD 12
        status, output = output_of(command, folder, toolchain.env)
    if status:
        raise build_failure("linking", folder / BUILD_LOG, output, toolchain)
    names = dependencies.named_in_flags(folder, (*toolchain.user_flags, *toolchain.libraries))
    if (folder / _LINK_LIST).is_file():
        names += dependencies.linked_from(folder / _LINK_LIST)
    present = (name for name in names if (folder / name).is_file())  # some are the linker's scratch
    return dependencies.outside(folder, present, {*sources.files, *objects, script}, toolchain)


def recompile(folder: Path, units: Sequence[Unit], toolchain: Toolchain) -> None:
    if not units:  # ninja would build its default target
        return
    objects = [unit.object for unit in units]
    program = shutil.which("ninja", path=ninja.BIN_DIR) or "ninja"
    env = {**toolchain.env, "NINJA_STATUS": _NINJA_STATUS, "MAKEFLAGS": ""}
    lines = []
    with spawn([program, *objects], cwd=folder, env=env) as child:
        assert child.stdout
        for raw in child.stdout:
            lines.append(raw.decode(errors="replace"))
            if done := re.match(r"kbench-built (\d+ of \d+) ", lines[-1]):
                progress.detail(f"{done[1]} files")
        if child.wait():
            raise build_failure("compiling", folder / BUILD_LOG, "".join(lines), toolchain)
