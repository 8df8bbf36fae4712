"""Finds a tool: on PATH first, then among Python's packages, then in kbench's cache."""

import os
import re
import shutil
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kbench.base.errors import RunError
from kbench.base.processes import output_of
from kbench.builder.toolchain import package_file
from kbench.tools import catalog


@dataclass(frozen=True)
class Tool:
    name: str
    path: Path
    env: Mapping[str, str] = field(default_factory=dict)  # to add to a child's environment
    known_version: str | None = None

    def version(self) -> str:
        """Starts the tool only if its package does not tell."""
        if self.known_version:
            return self.known_version
        flag = "--help" if self.name == "spike" else "--version"
        _, text = output_of([self.path, flag], env=self.env)
        pattern = rf"^{self.name}\b.*?(\d+\.\S*\w)"
        match = re.search(pattern, text, re.IGNORECASE | re.MULTILINE)
        return match[1] if match else "unknown"


def find(name: str, version: str | None = None) -> Tool | None:
    """The tool that kbench would use; with `version`, the first that has that version."""
    catalog.package_of(name)
    for tool in _outside_cache(name):
        if version is None or tool.version() == version:
            return tool
    versions = [version] if version else catalog.cached_versions(name)
    return next(filter(None, (in_cache(name, each) for each in versions)), None)


def require(name: str) -> Tool:
    tool = find(name)
    if tool is None:
        raise RunError(f"{name} is missing; run `kbench install {name}`, or put it on PATH")
    return tool


def in_cache(name: str, version: str) -> Tool | None:
    prefix = catalog.prefix_of(name, version)
    program = shutil.which(name, path=prefix / "bin")
    return _tool_at(name, Path(program)) if program and catalog.is_complete(prefix) else None


def _outside_cache(name: str) -> Iterator[Tool]:
    wheel = package_file(*catalog.SPIKE_IN_WHEEL) if name == "spike" else None
    found = shutil.which(name)
    # The wheel's `spike` in the scripts folder is only a slow Python launcher.
    if found and not (wheel and Path(found).parent == Path(sysconfig.get_path("scripts"))):
        yield _tool_at(name, Path(found).absolute())
    if wheel:
        yield Tool(name, wheel)


def _tool_at(name: str, path: Path) -> Tool:
    """A program of a conda environment is given what activating that environment would set."""
    program = path.resolve()  # Bazel's launcher looks beside itself, and not through a link
    prefix, package = program.parent.parent, catalog.package_of(name)
    record = next(prefix.glob(f"conda-meta/{package.name}-[0-9]*-*.json"), None)
    if record is None:
        return Tool(name, path)
    if program.parent.name == catalog.LAUNCHERS:
        program = (prefix / "bin" / name).resolve()
    env = {variable: str(prefix / folder) for variable, folder in package.homes.items()}
    if package.runs_its_neighbours:
        env["PATH"] = os.pathsep.join([str(prefix / "bin"), *os.get_exec_path()])
    return Tool(name, program, {"CONDA_PREFIX": str(prefix), **env}, record.name.split("-")[-2])
