"""Surveys this host: what kbench would use, and how to get what is missing."""

import importlib.metadata
import os
import platform
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kbench.base import resources, scratch
from kbench.base.errors import KbenchError
from kbench.builder.toolchain import Toolchain, find_compiler, package_file
from kbench.config import project
from kbench.config.options import RunOptions
from kbench.target.loader import load_target
from kbench.target.spec import Target
from kbench.tools.search import find


@dataclass(frozen=True)
class Finding:
    name: str
    version: str = ""
    place: Path | None = None
    problem: str = ""  # the cause and the cure; empty if all is well
    is_needed: bool = False  # by a run with the default options

    @property
    def blocks_a_run(self) -> bool:
        return self.is_needed and bool(self.problem)


def survey(target_name: str | None = None) -> list[Finding]:
    """With a target, what its runner needs takes the place of the simulators and Bazel."""
    names = ("toolchain", "tflm_lib", "tflm_include")
    settings = {name: value for name in names if (value := project.default(name))}
    zig = package_file("ziglang", "zig.exe" if sys.platform == "win32" else "zig")
    ninja = shutil.which("ninja", path=sysconfig.get_path("scripts")) or shutil.which("ninja")
    return [
        Finding("Python", platform.python_version(), Path(sys.executable)),
        _from_pip("zig", "ziglang", zig, is_needed="toolchain" not in settings),
        *([_compiler(settings["toolchain"])] if "toolchain" in settings else []),
        _from_pip("ninja", "ninja", Path(ninja) if ninja else None, is_needed=True),
        *(_simulators() if target_name is None else _runner(load_target(target_name))),
        _from_pip("tflite-micro", "tflite-micro", package_file("tflite_micro", "__init__.py")),
        *_tflm(settings),
        _cache(),
    ]


def _simulators() -> list[Finding]:
    return [_tool("Spike", is_needed=True), _tool("Renode"), _tool("Bazel")]


def _runner(target: Target) -> Iterator[Finding]:
    from kbench.runners.catalog import RUNNERS
    from kbench.runners.serial.load_methods import choose_method
    from kbench.runners.serial.port import candidates

    runner = RUNNERS[target.runner]
    if runner.tool:
        yield (tool := _tool(runner.title, is_needed=True))
        if tool.problem:
            return
    try:
        if runner.is_board:
            yield Finding("Runner", f"{runner.name}, with --load {choose_method(target, None)}")
        else:
            runner.check(target, RunOptions())
            yield Finding("Runner", runner.name)
    except KbenchError as error:
        yield Finding("Runner", problem=str(error), is_needed=True)
    if runner.is_board:
        yield Finding("Ports", candidates())
        yield _tool("Renode")


def _from_pip(name: str, package: str, file: Path | None, is_needed: bool = False) -> Finding:
    if file is None:
        return Finding(name, problem=f"missing; run `pip install {package}`", is_needed=is_needed)
    try:
        version = importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        version = "unknown"
    return Finding(name, version, file.parent if file.suffix == ".py" else file)


def _compiler(prefix: str) -> Finding:
    try:
        compiler = find_compiler(prefix)
        return Finding("Toolchain", Toolchain((compiler,)).version(), Path(compiler))
    except KbenchError as error:
        return Finding("Toolchain", problem=str(error), is_needed=True)


def _tool(name: str, is_needed: bool = False) -> Finding:
    cure = f"run `kbench install {name.lower()}`"
    tool = find(name.lower())
    if tool is None:
        return Finding(name, problem=f"missing; {cure}", is_needed=is_needed)
    try:
        return Finding(name, tool.version(), tool.path)
    except KbenchError as error:
        return Finding(name, problem=f"{error}; remove it and {cure}", is_needed=is_needed)


def _tflm(settings: Mapping[str, Any]) -> Iterator[Finding]:
    """Optional; but once a library is set it is the default runtime, and so it must be whole."""
    is_needed = "tflm_lib" in settings
    parts = (
        ("TFLM library", "tflm_lib", os.path.isfile),
        ("TFLM headers", "tflm_include", os.path.isdir),
    )
    for name, key, exists in parts:
        cure = f"set KBENCH_{key.upper()}, or {key} in kbench.toml"
        if not settings.get(key):
            yield Finding(name, problem=f"not set; {cure}", is_needed=is_needed)
        for path in settings.get(key, ()):
            problem = "" if exists(path) else f"{path} is not there; {cure}"
            yield Finding(name, place=Path(path), problem=problem, is_needed=is_needed)


def _cache() -> Finding:
    if problem := scratch.cache_obstacle():
        return Finding("Cache", problem=problem, is_needed=True)
    return Finding("Cache", place=resources.cache_folder())
