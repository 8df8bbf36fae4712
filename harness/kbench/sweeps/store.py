"""The cache of results, by key. An entry that is missing or damaged is only a miss."""

import contextlib
import hashlib
from pathlib import Path

import msgspec

from kbench.base import resources
from kbench.base.errors import InputError
from kbench.base.files import write_atomically
from kbench.sweeps.job import Reply

_DIGEST_BYTES = 32


def fetch(key: str) -> Reply | None:
    try:
        data = _path(key).read_bytes()
    except OSError:
        return None
    body = data[_DIGEST_BYTES:]
    if hashlib.sha256(body).digest() != data[:_DIGEST_BYTES]:
        return None
    with contextlib.suppress(OSError):
        _path(key).touch()  # pruning goes by age
    return msgspec.json.decode(body, type=Reply)


def keep(key: str, reply: Reply) -> None:
    body = msgspec.json.encode(reply)
    with contextlib.suppress(InputError):  # a full cache must not cost the sweep
        write_atomically(_path(key), hashlib.sha256(body).digest() + body)


def _path(key: str) -> Path:
    return resources.cache_folder("results", key)
