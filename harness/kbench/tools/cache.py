"""Measures and prunes the cache. `KBENCH_CACHE` may name a folder that holds other things too."""

import contextlib
import os
import re
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kbench.base import resources
from kbench.base.errors import InputError
from kbench.tools.catalog import PACKAGES

_SECONDS_PER_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Part:
    name: str
    contents: str
    entries: str  # matches the names that kbench gives; nothing else is counted or deleted
    is_indivisible: bool = False  # its entries refer to each other
    is_kept: bool = False


# Tools come first, so that the files that they share with the downloads count as theirs.
PARTS = (
    Part("tools", "installed tools, never pruned", rf"({'|'.join(PACKAGES)})-\d.*", is_kept=True),
    Part("conda", "downloads of tools", "index|packages", is_indivisible=True),
    Part("zig", "the compiler's own cache", "[bhoz]|tmp", is_indivisible=True),
    Part("objects", "compiled firmware", r"[0-9a-f]{64}\.(o|elf|json)(\.seal)?"),
    Part("custom", "builds of your models of custom hardware", r"[0-9a-f]{64}(\.so(\.seal)?)?"),
    Part("cyclesim", "builds of the cycle simulator", r"[0-9a-f]{12}-\w+-\w+"),
    Part("selftest", "self-test images for boards", r"(beacon|self-test)-[\w-]+-[0-9a-f]{6}"),
    Part("runs", "logs of runs of read-only builds", r"\d{8}-\d{6}-\w{8}"),
    Part("bazel", "files that Bazel must watch", "[0-9a-f]{64}"),
    Part("digests", "hashes of large programs", "[0-9a-f]{64}"),
    Part("oracle", "answers of Google's interpreter", "[0-9a-f]{64}"),
    Part("outlines", "graphs of models", "[0-9a-f]{64}"),
    Part("arrays", "inputs that Python gave", "[0-9a-f]{64}"),
    Part("results", "simulator results of sweeps", "[0-9a-f]{64}"),
)


def sizes() -> dict[Part, int]:
    """In bytes. A file with several hard links counts once."""
    seen: set[tuple[int, int]] = set()
    totals = dict.fromkeys(PARTS, 0)
    for part in PARTS:
        for status in _statuses(_entries(part)):
            if stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
                seen.add((status.st_dev, status.st_ino))
                totals[part] += status.st_size
    return totals


def prune(older_than_days: int | None = None) -> None:
    """Deletes what kbench can make again; with an age, only what was last written before then."""
    for part in PARTS:
        entries = [] if part.is_kept else _entries(part)
        for group in [entries] if part.is_indivisible else [[entry] for entry in entries]:
            if older_than_days is None or _age_in_days(group) > older_than_days:
                for entry in group:
                    _delete(entry)


def _entries(part: Part) -> list[Path]:
    folder = resources.cache_folder(part.name)
    try:
        found = list(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}; check its owner") from error
    return [p for p in found if re.fullmatch(part.entries, p.name) and not p.is_symlink()]


def _statuses(entries: Sequence[Path]) -> Iterator[os.stat_result]:
    """Of the entries and all below them, following no link."""
    for entry in entries:
        below = (
            Path(place, name)
            for place, folders, files in os.walk(entry)
            for name in (*folders, *files)
        )
        for path in (entry, *below):
            with contextlib.suppress(OSError):  # another kbench may be at work
                yield path.lstat()


def _age_in_days(entries: Sequence[Path]) -> float:
    written = max((status.st_mtime for status in _statuses(entries)), default=0)
    return (time.time() - written) / _SECONDS_PER_DAY


def _delete(entry: Path) -> None:
    try:
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot delete {entry}: {error.strerror}; check its owner, and that nothing uses it"
        ) from error
