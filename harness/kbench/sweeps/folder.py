"""A sweep's folder: its results, their logs, and the keys that let a second call resume.

The user may keep files there too. One that no sweep wrote is never replaced, and one that was
edited since is set aside under a name of its own.
"""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import filelock
from msgspec.structs import replace

from kbench.base.digests import digest, digest_of_file
from kbench.base.errors import InputError
from kbench.base.files import make_folder, write_atomically
from kbench.result.record import Result, load

MARKDOWN_MARK = "<!-- kbench sweep -->"
LIBRARY_PATH = "reports/d3.min.js"  # shared: a copy in each of 1,000 reports takes 100 MB
# How each file starts, since a folder that was archived may have lost `.sweep`.
_SUMMARIES = {
    "index.html": "(?s).*<title>Sweep · kbench</title>",
    "junit.xml": r'<\?xml.*\s*<testsuites name="kbench"',
    "sweep.csv": "name,model,configuration,status,",
    "sweep.md": MARKDOWN_MARK,
}
_REPORT = "<!-- [0-9a-f]{64} -->"
_HEAD_BYTES = 1024
_MARK_DIGITS = 12


class SweepFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._own = path / ".sweep"
        self._keys = self._own / "keys"
        self._seals = self._own / "summaries"

    def require_free(self, planned: Collection[str]) -> None:
        """Refuses if a file that these runs would write is someone else's."""
        ours = {file: _starts_as(self._path / file, start) for file, start in _SUMMARIES.items()}
        ours[LIBRARY_PATH] = self._own.is_dir() or ours["index.html"]
        for name in planned:
            result, log, report = _files_of(name)
            is_known = (self._keys / name).exists()
            ours[result] = is_known or self._is_swept(result, log)
            has_result = ours[result] and (self._path / result).exists()
            ours[log] = is_known or has_result or (ours["index.html"] and not self._own.is_dir())
            ours[report] = _starts_as(self._path / report, _REPORT)
        for file, is_ours in ours.items():
            path = self._path / file
            if os.path.lexists(path) and (path.is_symlink() or not (is_ours and path.is_file())):
                raise InputError(
                    f"{path} was not written by a sweep, and this one would replace it; "
                    "move it, or choose another -o"
                )

    def _is_swept(self, result: str, log: str) -> bool:
        with contextlib.suppress(InputError):
            return (self._path / result).is_file() and load(self._path / result).log == log
        return False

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
            result, log, report = _files_of(name)
            is_known = (self._keys / name).is_file()
            self._move_aside(result, self._is_as_written(self._keys / name, result))
            self._move_aside(log, is_known)
            self._move_aside(report, _starts_as(self._path / report, _REPORT))
            (self._keys / name).unlink(missing_ok=True)
        for file in _SUMMARIES:  # in case this call is cut short
            self._move_aside(file, self._is_as_written(self._seals / file, file))

    def _is_as_written(self, seal: Path, file: str) -> bool:
        with contextlib.suppress(OSError):
            return seal.read_bytes().endswith(_seal("", (self._path / file).read_bytes()))
        return False

    def _move_aside(self, file: str, is_expendable: bool) -> None:
        if (path := self._path / file).is_file():
            mark = "" if is_expendable else f".{digest_of_file(path)[:_MARK_DIGITS]}"
            path.replace(make_folder(self._own / "earlier") / f"{path.stem}{mark}{path.suffix}")

    def save_summary(self, file: str, text: str) -> None:
        data = text.encode(errors="replace")
        write_atomically(self._seals / file, _seal("", data))
        write_atomically(self._path / file, data)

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
        path = self._path / f"{name}.json"
        write_atomically(self._keys / name, _seal("", path.read_bytes()) if path.is_file() else b"")


def _files_of(name: str) -> tuple[str, str, str]:
    return f"{name}.json", f"logs/{name}.log", f"reports/{name}.html"


def _starts_as(path: Path, pattern: str) -> bool:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return bool(re.match(pattern, stream.read(_HEAD_BYTES).decode(errors="replace")))
    return False


def _seal(key: str, result: bytes) -> bytes:
    return f"{key} {digest(result)}\n".encode()
