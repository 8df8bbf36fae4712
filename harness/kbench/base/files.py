"""Reading what the user names, and writing so that no reader ever sees half a file."""

import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from kbench.base import resources
from kbench.base.errors import InputError

PathLike = str | os.PathLike[str]
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".inc", ".def")


def read_limited(path: Path, what: str, limit: int) -> bytes:
    """The whole of a file that is smaller than `limit` bytes."""
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            # Pipes and devices have no size, so they are read up to the limit.
            data = b"" if size >= limit else stream.read(size or limit)
    except OSError as error:
        raise InputError(f"cannot read {what} {path}: {error.strerror}; check the path") from error
    if max(size, len(data)) >= limit:
        raise InputError(
            f"{what} {path} is past the limit of {limit >> 20} MiB; give a smaller one"
        )
    return data


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make the folder {path}: {error.strerror}; {cure_for(path)}"
        ) from error
    return path


def write_atomically(path: Path, content: bytes | str) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    make_folder(path.parent)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(data)
            return
        path = Path(os.path.realpath(path))  # `resolve` raises on a loop of links
        draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; {cure_for(path)}") from error


def cure_for(unwritable: Path) -> str:
    is_in_cache = unwritable.is_relative_to(resources.cache_folder())
    return "set KBENCH_CACHE to another place" if is_in_cache else "choose another place"


def headers_below(tree: Path) -> Iterator[Path]:
    """Follows links, as a compiler does, but not back into a folder that it is in."""
    for place, folders, names in os.walk(tree, followlinks=True):
        here = Path(place)
        above = {folder.resolve() for folder in (here, *here.parents)}
        visible = (name for name in folders if not name.startswith((".", "bazel-")))
        folders[:] = sorted(name for name in visible if (here / name).resolve() not in above)
        paths = (here / name for name in sorted(names) if name.endswith(_HEADER_SUFFIXES))
        yield from (path for path in paths if path.is_file())
