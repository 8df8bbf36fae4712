"""Surveys this host: what kbench would use, and how to get what is missing."""

import importlib.metadata
import os
import platform
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kbench.base import resources, scratch
from kbench.base.errors import KbenchError
from kbench.builder.toolchain import Toolchain, find_compiler, package_file
from kbench.config import project
from kbench.config.options import Options, RunOptions, names_of
from kbench.config.settings import settle
from kbench.target.loader import load_target
from kbench.target.spec import Target
from kbench.tools.launcher import launcher_of
from kbench.tools.search import Tool, find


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


@dataclass(frozen=True)
class _Needs:
    """What a target's runner asks of this host."""

    findings: list[Finding]
    zig: bool = False  # even where another toolchain builds the image
    has_stand_in: bool = False


def survey(target_name: str | None = None) -> list[Finding]:
    """With a target, what its runner needs takes the place of the simulators and Bazel."""
    needs = _default_run() if target_name is None else _named_target(target_name)
    names = ("toolchain", "tflm_lib", "tflm_include")
    settings = {name: value for name in names if (value := project.default(name))}
    zig = package_file("ziglang", "zig.exe" if sys.platform == "win32" else "zig")
    ninja = shutil.which("ninja", path=sysconfig.get_path("scripts")) or shutil.which("ninja")
    return [
        Finding("Python", platform.python_version(), Path(sys.executable)),
        _from_pip("zig", "ziglang", zig, is_needed="toolchain" not in settings or needs.zig),
        *([_compiler(settings["toolchain"])] if "toolchain" in settings else []),
        _from_pip("ninja", "ninja", Path(ninja) if ninja else None, is_needed=True),
        *needs.findings,
        _from_pip("tflite-micro", "tflite-micro", package_file("tflite_micro", "__init__.py")),
        *_tflm(settings),
        _cache(),
    ]


def _default_run() -> _Needs:
    """Every tool; the one that `kbench run` would start, in this project, is needed."""
    try:
        target = load_target(project.default("target") or Options().target)
    except KbenchError as error:
        needs = _Needs([Finding("Target", problem=str(error), is_needed=True)])
    else:
        needs = _needs_of(target)
    found = {each.name: each for each in needs.findings}
    names = ("Spike", "Renode", "Bazel")
    tools = [found.pop(name) if name in found else _tool(name) for name in names]
    remarks = (each for each in found.values() if each.problem or needs.has_stand_in)
    return replace(needs, findings=[*tools, *remarks])


def _named_target(name: str) -> _Needs:
    from kbench.runners.catalog import RUNNERS
    from kbench.runners.serial.port import candidates

    target = load_target(name)
    needs = _needs_of(target)
    if not RUNNERS[target.runner].is_board:
        return needs
    renode = [] if any(each.name == "Renode" for each in needs.findings) else [_tool("Renode")]
    return replace(needs, findings=[*needs.findings, Finding("Ports", candidates()), *renode])


def _needs_of(target: Target) -> _Needs:
    """The runner is chosen and checked by the code that does so for a run."""
    from kbench.runners.catalog import RUNNERS, choose_runner
    from kbench.runners.serial.load_methods import choose_method

    findings = []
    try:
        choice = choose_runner(target, settle({}, names_of(RunOptions)))
        runner, options = choice.runner, choice.settings.run
        if choice.notes:
            findings.append(_tool(RUNNERS[target.runner].title))
        if runner.tool:
            findings.append(_tool(runner.title, is_needed=True))
            if findings[-1].problem:
                return _Needs(findings)
        if runner.is_board:
            text = f"{runner.name}, with --load {choose_method(target, options.load)}"
        else:
            runner.check(target, options)
            text = ": ".join([runner.name, *choice.notes])
    except KbenchError as error:
        return _Needs([*findings, Finding("Runner", problem=str(error), is_needed=True)])
    findings.append(Finding("Runner", text))
    return _Needs(findings, zig=runner.is_compiled_here, has_stand_in=bool(choice.notes))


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
        return Finding(name, tool.version(), _as_typed(tool))
    except KbenchError as error:
        return Finding(name, problem=f"{error}; remove it and {cure}", is_needed=is_needed)


def _as_typed(tool: Tool) -> Path:
    try:
        return launcher_of(tool)
    except (KbenchError, OSError):  # a cache that cannot be written is no fault of the tool
        return tool.path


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
