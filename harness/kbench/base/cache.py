"""Entries in the user's cache that can be made again. One that is missing or damaged is a miss."""

import contextlib
import hashlib
from pathlib import Path

from kbench.base import resources
from kbench.base.errors import InputError
from kbench.base.files import write_atomically

_SEAL_BYTES = hashlib.sha256().digest_size


def fetch(part: str, key: str) -> bytes | None:
    path = resources.cache_folder(part, key)
    try:
        data = path.read_bytes()
    except OSError:
        return None
    body = data[_SEAL_BYTES:]
    if hashlib.sha256(body).digest() != data[:_SEAL_BYTES]:
        return None
    with contextlib.suppress(OSError):
        path.touch()  # pruning goes by age
    return body


def seal(path: Path) -> None:
    """For an entry that must stay a plain file, such as a program, the seal lies beside it."""
    write_atomically(_seal_of(path), hashlib.sha256(path.read_bytes()).digest())


def is_sealed(path: Path) -> bool:
    try:
        return _seal_of(path).read_bytes() == hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return False


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.seal")


def keep(part: str, key: str, body: bytes) -> None:
    with contextlib.suppress(InputError):  # a full cache must not cost the run
        write_atomically(resources.cache_folder(part, key), hashlib.sha256(body).digest() + body)
