"""Compiles and links a rendered folder. Objects that no model affects are shared by a cache."""

import hashlib
import re
import shutil
from pathlib import Path

import ninja

from kbench.base import progress, resources
from kbench.base.errors import BuildError
from kbench.base.files import make_folder, write_atomically
from kbench.base.processes import output_of, spawn
from kbench.base.templates import fill
from kbench.builder.toolchain import CXX_FLAGS, Toolchain
from kbench.runtimes.sources import Sources, Unit, with_includes

BUILD_LOG = "build.log"

_NINJA_STATUS = "kbench-built %f of %t "


def ninja_file(sources: Sources, toolchain: Toolchain) -> bytes:
    return fill(
        "build.ninja",
        compiler=toolchain.compiler,
        flags=toolchain.flags,
        cxxflags=CXX_FLAGS,
        defines=sources.defines,
        link_head=(*toolchain.compiler, *toolchain.link_flags),
        link_tail=toolchain.libraries,
        units=sources.units,
    )


def compile_units(folder: Path, sources: Sources, toolchain: Toolchain) -> None:
    shutil.rmtree(folder / "obj", ignore_errors=True)
    make_folder(folder / "obj")
    cached = {u: _cache_entry(u, sources, toolchain) for u in sources.units if u.is_shared}
    missing = []
    for unit in sources.units:
        try:
            shutil.copyfile(cached[unit], folder / unit.object)
        except (KeyError, FileNotFoundError):
            missing.append(unit)
    progress.step("Compiling")
    _run_ninja(folder, [unit.object for unit in missing], toolchain)
    for unit in missing:
        if unit.is_shared:
            write_atomically(cached[unit], (folder / unit.object).read_bytes())


def link(folder: Path, sources: Sources, toolchain: Toolchain, script: str, elf: str) -> None:
    objects = [unit.object for unit in sources.units]
    command = [*toolchain.compiler, *toolchain.link_flags, "-T", script, *objects]
    status, output = output_of([*command, *toolchain.libraries, "-o", elf], folder, toolchain.env)
    if status:
        raise _failure("linking", folder, output)


def _cache_entry(unit: Unit, sources: Sources, toolchain: Toolchain) -> Path:
    texts = sorted(with_includes(unit.source, sources.files).items())
    recipe = repr((toolchain.stamp, toolchain.flags, CXX_FLAGS, unit, texts))
    return resources.cache_folder("objects", hashlib.sha256(recipe.encode()).hexdigest() + ".o")


def _run_ninja(folder: Path, objects: list[str], toolchain: Toolchain) -> None:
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
            raise _failure("compiling", folder, "".join(lines))


def _failure(activity: str, folder: Path, output: str) -> BuildError:
    write_atomically(folder / BUILD_LOG, output)
    lines = output.strip().splitlines() or ["no message"]
    if re.search(r"fatal error: '?(new|cstd\w+)'?:? (file not found|No such file)", output):
        return BuildError(
            "this toolchain has no C++ library headers, which TFLM needs; use the toolchain that "
            f"built the library (log: {folder / BUILD_LOG})"
        )
    errors = (line for line in lines if re.search(r"\berror:|undefined reference", line))
    return BuildError(f"{activity} failed: {next(errors, lines[-1])} (log: {folder / BUILD_LOG})")
