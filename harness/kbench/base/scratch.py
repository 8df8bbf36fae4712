"""The places in which outside programs work, and what can be wrong with them."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from kbench.base import resources
from kbench.base.errors import InputError

# Clang takes `%` in a temporary path for a pattern, and Renode ends a path at `;`.
_MISREAD = frozenset("%;")
_FALLBACKS = ("/tmp", "/var/tmp")
_NEARLY_FULL_BYTES = 32 * 2**20  # a program that fails frees what it had written


def plain_temporary_folder() -> str:
    """The user's temporary folder, or the system's if a program would misread that path."""
    usual = tempfile.gettempdir()
    for folder in (usual, *_FALLBACKS):
        if _MISREAD.isdisjoint(folder) and os.access(folder, os.W_OK | os.X_OK):
            return folder
    raise InputError(f"the temporary folder {usual} has % or ; in its path; set TMPDIR to another")


def child_environment() -> dict[str, str]:
    is_plain = _MISREAD.isdisjoint(os.environ.get("TMPDIR", ""))
    return dict(os.environ) if is_plain else {**os.environ, "TMPDIR": plain_temporary_folder()}


def cache_obstacle(*parts: str) -> str | None:
    """Why that part of the cache cannot be written, with the cure."""
    folder = resources.cache_folder(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return f"cannot write in the cache {folder}: {error.strerror}; set KBENCH_CACHE"
    return None


def full_disk(folders: Iterable[Path]) -> str | None:
    """Programs seldom say that they failed for lack of space, so it is looked for afterwards."""
    temporary = Path(os.environ.get("TMPDIR") or _FALLBACKS[0])
    for folder in (*folders, resources.cache_folder(), temporary):
        try:
            free = shutil.disk_usage(folder).free
        except OSError:
            continue
        if free < _NEARLY_FULL_BYTES and os.access(folder, os.W_OK):
            return f"the disk of {folder} is full, with {free >> 10:,} KiB of space left; free some"
    return None
