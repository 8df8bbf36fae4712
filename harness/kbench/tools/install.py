"""Puts a tool in kbench's cache, where it is seen either whole or not at all."""

import shutil

import filelock

from kbench import progress
from kbench.errors import RunError
from kbench.files import make_folder
from kbench.tools import catalog, conda
from kbench.tools.locate import Tool, find, in_cache


def install(name: str, version: str | None = None) -> Tool:
    """The cached copy of the tool, which is fetched unless it is there already."""
    package = catalog.package_of(name)
    version = package.default_version if version is None else version
    if tool := in_cache(name, version):
        return tool
    prefix = catalog.prefix_of(name, version)
    lock = filelock.FileLock(make_folder(prefix.parent) / f".{prefix.name}.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        progress.step(f"Waiting for another kbench, which is installing {name} {version}")
        lock.acquire()
    try:
        if tool := in_cache(name, version):
            return tool
        progress.step(f"Installing {name} {version}")
        # A conda prefix cannot be renamed, so it is filled in place and marked at the end.
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            conda.fetch(package.name, version, make_folder(prefix))
            catalog.mark_complete(prefix)
            if tool := in_cache(name, version):
                return tool
            raise RunError("its package has no such program; choose another --version")
        except BaseException:
            shutil.rmtree(prefix, ignore_errors=True)
            raise
    except RunError as error:
        raise RunError(f"cannot install {name} {version}: {error}") from error
    finally:
        lock.release()


def ensure(name: str, version: str | None = None) -> Tool:
    return find(name, version) or install(name, version)
