"""Takes charge of a build folder without harming what else is in it."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import cure_for, make_folder, write_atomically
from kbench.builder.image import MANIFEST

# Lists the files that kbench wrote, which are the only ones that it may replace.
_LEDGER = ".kbench-files"
_LOCK = ".kbench-lock"
# What is written besides the files of the ledger.
_BYPRODUCTS = (_LEDGER, _LOCK, "runs", ".ninja_log", ".ninja_deps", ".ninja_lock")


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other kbench processes from building in `folder` meanwhile."""
    import filelock

    refuse_links(folder, (_LOCK, "runs"))
    lock = filelock.FileLock(make_folder(folder) / _LOCK)
    try:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            progress.step(f"Waiting for another kbench to finish in {folder}")
            lock.acquire()
    except OSError as error:
        cure = cure_for(folder)
        raise InputError(f"cannot write in {folder}: {error.strerror}; {cure}") from error
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def locked_if_built(folder: Path) -> Iterator[None]:
    """For a run. A folder that is no build, or is read-only, gets no lock file."""
    is_build = any(os.path.lexists(folder / name) for name in (MANIFEST, _LOCK))
    refuse_links(folder, ["runs"] if is_build else [])
    lock = folder / _LOCK
    can_lock = not lock.is_symlink() and os.access(lock if lock.exists() else folder, os.W_OK)
    with locked(folder) if is_build and can_lock else contextlib.nullcontext():
        yield


def own_files(folder: Path) -> set[str]:
    ledger = folder / _LEDGER
    return set(ledger.read_text(errors="replace").splitlines()) if ledger.is_file() else set()


def link_on_the_way(folder: Path, name: str) -> Path | None:
    """The outermost symbolic link between `folder` and its file `name`."""
    steps = (folder / step for step in (*reversed(Path(name).parents[:-1]), Path(name)))
    return next(filter(Path.is_symlink, steps), None)


def refuse_links(folder: Path, names: Iterable[str]) -> None:
    """A write would follow a link, even a dangling one, to a file that is not kbench's."""
    for name in sorted(names):
        if link := link_on_the_way(folder, name):
            raise InputError(
                f"{link} is a symbolic link, and kbench would write through it; "
                "remove it, or choose another folder with -o"
            )


def replace_files(folder: Path, files: Mapping[str, bytes], products: tuple[str, ...]) -> None:
    """Writes `files`, and clears away the last build and the `products` that are yet to come."""
    ours, names = own_files(folder), {*files, *products, MANIFEST}
    refuse_links(folder, (*names, *_BYPRODUCTS))
    for name in sorted(names - ours):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} is not from kbench, and a build would replace it; "
                "choose another folder with -o"
            )
    (folder / MANIFEST).unlink(missing_ok=True)  # first, so that half a build never passes for one
    for name in ours - set(files):
        stale = folder / name
        if (
            stale.is_file()
            and stale.resolve() == folder.resolve() / name
            and stale.is_relative_to(folder)
        ):  # not by a link or `..`
            stale.unlink()
    write_atomically(folder / _LEDGER, "".join(f"{name}\n" for name in sorted(names)))
    for name, content in files.items():
        write_atomically(folder / name, content)
