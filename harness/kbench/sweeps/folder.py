"""A sweep's folder: its results, their logs, and the keys that let a second call resume."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

import filelock
from msgspec.structs import replace

from kbench.base.digests import digest
from kbench.base.errors import InputError
from kbench.base.files import make_folder, write_atomically
from kbench.result.record import Result, load


class SweepFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._own = path / ".sweep"
        self._keys = self._own / "keys"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        make_folder(self._keys)
        try:
            held = filelock.FileLock(self._own / "lock").acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(
                f"another sweep is writing in {self._path}; wait, or choose another -o"
            ) from error
        with held:
            yield

    def current(self, name: str, key: str) -> Result | None:
        """The saved result, if it was made with `key` and has not been touched since."""
        path = self._path / f"{name}.json"
        with contextlib.suppress(OSError, InputError):
            if (self._keys / name).read_bytes() == _seal(key, path.read_bytes()):
                return load(path)
        return None

    def keep_only(self, current: Collection[str], planned: Collection[str]) -> None:
        """Moves other runs' files aside, so that none passes for a result of this sweep."""
        for name in {*planned, *(path.name for path in self._keys.iterdir())}.difference(current):
            for file in (f"{name}.json", f"logs/{name}.log", f"reports/{name}.html"):
                self._move_aside(file)
            (self._keys / name).unlink(missing_ok=True)
        for file in ("index.html", "junit.xml", "sweep.csv"):  # in case this call is cut short
            self._move_aside(file)

    def _move_aside(self, file: str) -> None:
        if (path := self._path / file).is_file():
            path.replace(make_folder(self._own / "earlier") / path.name)

    def save(self, name: str, key: str, result: Result, log: bytes | None) -> Result:
        """With no `log`, the one that is there stays."""
        if log is not None:
            result = replace(result, log=self.save_log(name, log))
        data = result.to_json().encode()
        write_atomically(self._keys / name, _seal(key, data))
        write_atomically(self._path / f"{name}.json", data)
        return result

    def save_log(self, name: str, log: bytes) -> str:
        """Gives its path within the folder."""
        self.expire(name)
        write_atomically(self._path / f"logs/{name}.log", log)
        return f"logs/{name}.log"

    def expire(self, name: str) -> None:
        """The run's files stay, but the next call makes them again."""
        write_atomically(self._keys / name, b"")


def _seal(key: str, result: bytes) -> bytes:
    return f"{key} {digest(result)}\n".encode()
