"""Hashes of values and of files."""

import hashlib
from functools import cache
from pathlib import Path

import msgspec

ABSENT = ""  # the digest of a file that cannot be read


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of_values(*values: object) -> str:
    """Of plain data, structs and dataclasses."""
    return digest(ascii(msgspec.to_builtins(values, order="sorted", enc_hook=str)).encode())


def digest_of_file(path: Path) -> str:
    """A file is read again only if it has changed."""
    try:
        status = path.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return _read_digest(path, stamp) if path.is_file() else ABSENT
    except OSError:
        return ABSENT


@cache
def _read_digest(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
