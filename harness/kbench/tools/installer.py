"""Puts a tool in kbench's cache, where it is seen either whole or not at all."""

import shutil
from pathlib import Path

import filelock

from kbench.base import progress
from kbench.base.errors import InputError, RunError
from kbench.base.files import make_folder
from kbench.tools import catalog, conda, spike_wheel
from kbench.tools.search import Tool, find, in_cache


def ensure(name: str, version: str | None = None) -> Tool:
    """The tool from wherever it is found, which is installed only if that is nowhere."""
    return find(name, version) or install(name, version)


def install(name: str, version: str | None = None) -> Tool:
    """The cached copy of the tool, which is fetched unless it is there already."""
    package = catalog.package_of(name)
    version = package.default_version if version is None else version
    tool = in_cache(name, version) or _install_once(name, version)
    if (used := find(name)) and used.path != tool.path:
        progress.warn(f"kbench will use {used.path}, which it finds first")
    return tool


def _install_once(name: str, version: str) -> Tool:
    prefix = catalog.prefix_of(name, version)
    if name == "bazel" and any(letter.isspace() for letter in str(prefix.resolve())):
        raise InputError(
            f"Bazel's launcher cannot run from {prefix}; set KBENCH_CACHE to a path with no spaces"
        )
    lock = filelock.FileLock(make_folder(prefix.parent) / f".{prefix.name}.lock")
    progress.step(f"Installing {name} {version}")
    with lock:
        try:
            return in_cache(name, version) or _fill(prefix, name, version)
        except RunError as error:
            raise RunError(f"cannot install {name} {version}: {error}") from error


def _fill(prefix: Path, name: str, version: str) -> Tool:
    """A conda prefix cannot be renamed, so it is filled in place and marked at the end."""
    fetch = spike_wheel.fetch if name == "spike" else conda.fetch
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        fetch(catalog.package_of(name).name, version, make_folder(prefix))
        catalog.mark_complete(prefix)
        if tool := in_cache(name, version):
            return tool
        raise RunError("its package has no program for this host; put your own on PATH")
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)
        raise
