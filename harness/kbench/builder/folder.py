"""Takes charge of a build folder without harming what else is in it."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import make_folder, write_atomically
from kbench.builder.image import MANIFEST

# Lists the files that kbench wrote, which are the only ones that it may replace.
_LEDGER = ".kbench-files"
_LOCK = ".kbench-lock"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other kbench processes from building in `folder` meanwhile."""
    import filelock

    lock = filelock.FileLock(make_folder(folder) / _LOCK)
    try:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            progress.step(f"Waiting for another kbench to finish in {folder}")
            lock.acquire()
    except OSError as error:
        raise InputError(
            f"cannot write in {folder}: {error.strerror}; choose another -o"
        ) from error
    try:
        yield
    finally:
        lock.release()


def replace_files(folder: Path, files: Mapping[str, bytes], products: tuple[str, ...]) -> None:
    """Writes `files`, and clears away the last build and the `products` that are yet to come."""
    ledger = folder / _LEDGER
    ours = set(ledger.read_text(errors="replace").splitlines()) if ledger.is_file() else set()
    names = {*files, *products, MANIFEST}
    for name in sorted(names - ours):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} is not from kbench, and a build would replace it; "
                "choose another folder with -o"
            )
    (folder / MANIFEST).unlink(missing_ok=True)  # first, so that half a build never passes for one
    for name in ours - set(files):
        stale = folder / name
        if stale.is_file() and stale.resolve().is_relative_to(folder.resolve()):
            stale.unlink()
    write_atomically(ledger, "".join(f"{name}\n" for name in sorted(names)))
    for name, content in files.items():
        write_atomically(folder / name, content)
