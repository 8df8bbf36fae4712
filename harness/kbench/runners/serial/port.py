"""Opens a serial port, and reads it by lines while keeping every byte."""

import contextlib
import errno
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Protocol

import serial

from kbench.base.errors import InputError, RunError

_READ_SECONDS = 0.05
_WRITE_SECONDS = 10
_LONGEST_LINE = 4096
_MAX_BYTES = 2**30
_PLAIN = bytes(range(32, 127)) + b"\r\n\t"

_CURES = {
    errno.ENOENT: "there is no such device; check the cable, and {candidates}",
    errno.EACCES: "permission denied; run `sudo usermod -aG dialout $USER`, and log in again",
    errno.EBUSY: "it is busy; close the program that has it open, such as minicom or screen",
    errno.EAGAIN: "it is busy; close the program that has it open, such as another kbench",
}


class LinkLost(Exception):
    """The port has gone. The text says how."""


class Port(Protocol):
    """The part of pyserial that a `Line` uses."""

    @property
    def in_waiting(self) -> int: ...

    def read(self, size: int, /) -> bytes: ...

    def write(self, data: bytes, /) -> int | None: ...


def candidates() -> str:
    from serial.tools import list_ports

    found = [
        port.device + ("" if port.description in ("n/a", port.name) else f" ({port.description})")
        for port in sorted(list_ports.comports())
    ]
    listed = f"choose from {', '.join(found)}" if found else "no serial port was found here"
    return f"{listed}; `kbench board` starts a virtual one"


def require_port(url: str | None) -> str:
    if not url:
        raise InputError(f"a board needs --port, as a device or a pyserial URL: {candidates()}")
    return url


@contextlib.contextmanager
def open_port(url: str, baud: int) -> Iterator[serial.Serial]:
    try:
        port = serial.serial_for_url(
            url, baud, timeout=_READ_SECONDS, exclusive=True, do_not_open=True
        )
        if not url.lower().startswith("rfc2217:"):  # which has no write timeout
            port.write_timeout = _WRITE_SECONDS
        port.open()
    except (ValueError, KeyError, re.error) as error:
        raise InputError(f"--port {url} is neither a device nor a pyserial URL: {error}") from error
    except OSError as error:
        cure = _CURES.get(error.errno or 0, "").format(candidates=candidates()) or str(error)
        raise RunError(f"cannot open port {url}: {cure}") from error
    try:
        yield port
    finally:
        with contextlib.suppress(OSError):
            port.close()


class Line:
    """A port as lines of text. All that it receives goes to `log` at once."""

    def __init__(
        self, port: Port, log: IO[bytes], baud: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._port = port
        self._log = log
        self._lines: deque[bytes] = deque()
        self._rest = b""
        self._garbled = 0
        self.baud = baud
        self.clock = clock
        self.received = 0
        self.last_heard = clock()

    @property
    def unfinished(self) -> str:
        """What has come since the last line end."""
        return self._rest.decode(errors="replace")

    @property
    def is_garbled(self) -> bool:
        """Whether most of what came is not text, as at a wrong baud rate."""
        return self.received > 8 and self._garbled > self.received / 3

    def seconds_for(self, nbytes: int) -> float:
        return 10 * nbytes / self.baud

    def send(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError as error:
            raise LinkLost(str(error)) from error

    def next_line(self) -> str | None:
        """The next line that is not empty, or None after a short wait."""
        if not self._lines:
            self._receive()
        return self._lines.popleft().decode(errors="replace") if self._lines else None

    def _receive(self) -> None:
        try:
            data = self._port.read(max(1, self._port.in_waiting))
        except (OSError, TypeError) as error:  # pyserial raises the latter on a closed descriptor
            raise LinkLost(str(error)) from error
        if not data:
            return
        self._log.write(data)
        self._log.flush()
        self.received += len(data)
        self._garbled += len(data.translate(None, _PLAIN))
        self.last_heard = self.clock()
        if self.received >= _MAX_BYTES:
            raise LinkLost("its log reached the limit of 1 GiB")
        *lines, rest = re.split(rb"[\r\n]+", self._rest + data)
        self._lines.extend(filter(None, lines))
        self._rest = rest[-_LONGEST_LINE:]


@contextlib.contextmanager
def open_line(url: str, baud: int, log: Path) -> Iterator[Line]:
    with open_port(url, baud) as port, log.open("ab") as stream:
        yield Line(port, stream, baud)
