"""Writes an export over an older one, and keeps whatever the user has added or edited."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path

from kbench.base import progress
from kbench.base.digests import digest, digest_of_file
from kbench.base.errors import InputError
from kbench.base.files import read_limited, write_atomically
from kbench.builder.folder import link_on_the_way, refuse_links

# What kbench wrote, in the form of sha256sum. A line that cannot be read protects its file.
LEDGER = ".kbench-export"
_LINE = re.compile(r"^([0-9a-f]{64})  ((?:\w[\w.-]*/)*\w[\w.-]*)\s*", re.ASCII)
_MAX_LEDGER_BYTES = 2**24


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Checks every file before it writes any."""
    before, after = _read_ledger(folder), {(digest(data), name) for name, data in files.items()}
    old_names = {name for _, name in before}
    refuse_links(folder, (*files, LEDGER))
    present = {
        name: digest_of_file(folder / name) if (folder / name).is_file() else None
        for name in sorted({*files, *old_names})
        if not link_on_the_way(folder, name) and (folder / name).exists()
    }
    users = [name for name, sha in present.items() if (sha, name) not in before | after]
    for name in users:
        if name in files and (digest(files[name]), name) not in before:
            whose = "was edited" if name in old_names else "is not from kbench"
            raise InputError(
                f"{folder / name} {whose}, and the export would replace it; "
                "move it away, or choose another folder with -o"
            )
    if users:
        progress.warn(f"kept your edits to {', '.join(users)} in {folder}")
    _write_ledger(folder, before | after)  # so that an export that is cut short can be made again
    for name, data in files.items():
        if name not in users and present.get(name) != digest(data):
            write_atomically(folder / name, data)
    for name in present.keys() - files.keys() - set(users):
        _remove(folder, name)
    _write_ledger(folder, after)


def _read_ledger(folder: Path) -> set[tuple[str, str]]:
    if not (folder / LEDGER).is_file():
        return set()
    text = read_limited(folder / LEDGER, "list of exported files", _MAX_LEDGER_BYTES)
    lines = text.decode("utf-8-sig", errors="replace").splitlines()
    return {(found[1], found[2]) for found in map(_LINE.fullmatch, lines) if found}


def _write_ledger(folder: Path, entries: set[tuple[str, str]]) -> None:
    by_name = sorted(entries, key=lambda entry: entry[::-1])
    write_atomically(folder / LEDGER, "".join(f"{sha}  {name}\n" for sha, name in by_name))


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink()
    with contextlib.suppress(OSError):  # at the first folder that holds anything else
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
