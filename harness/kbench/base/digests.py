"""Hashes of values and of files."""

import functools
import hashlib
from pathlib import Path

import msgspec

from kbench.base import cache

ABSENT = ""  # the digest of a file that cannot be read
_LARGE_BYTES = 2**23  # a simulator or a compiler, whose digest is worth keeping between runs


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of_values(*values: object) -> str:
    """Of plain data, structs and dataclasses."""
    return digest(ascii(msgspec.to_builtins(values, order="sorted", enc_hook=str)).encode())


def digest_of_file(path: Path) -> str:
    """A file is read again only if it has changed."""
    try:
        status = path.stat()
        stamp = status.st_ino, status.st_mtime_ns, status.st_ctime_ns
        return _read_digest(path, status.st_size, stamp) if path.is_file() else ABSENT
    except OSError:
        return ABSENT


@functools.cache
def _read_digest(path: Path, size: int, stamp: tuple[int, ...]) -> str:
    key = digest_of_values(path.absolute(), size, stamp) if size >= _LARGE_BYTES else None
    if key and (known := cache.fetch("digests", key)):
        return known.decode()
    with path.open("rb") as stream:
        found = hashlib.file_digest(stream, "sha256").hexdigest()
    if key:
        cache.keep("digests", key, found.encode())
    return found
