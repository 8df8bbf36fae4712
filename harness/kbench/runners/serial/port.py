"""Opens a serial port, and reads it by lines while keeping every byte."""

import contextlib
import errno
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Protocol

import serial

from kbench.base import progress
from kbench.base.errors import InputError, RunError
from kbench.runners.serial import port_locks
from kbench.target.spec import Console

if sys.platform == "win32":
    _PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    _PORT_ERRORS: tuple[type[Exception], ...] = (OSError, termios.error)  # pyserial lets both out

# What pyserial raises when a port does not take a setting.
SETTING_ERRORS: tuple[type[Exception], ...] = (*_PORT_ERRORS, ValueError, NotImplementedError)
_OPEN_ERRORS: tuple[type[Exception], ...] = (*SETTING_ERRORS, KeyError, re.error)  # from a URL
_READ_ERRORS: tuple[type[Exception], ...] = (*_PORT_ERRORS, TypeError)  # on a closed descriptor

_READ_SECONDS = 0.05
_WRITE_SECONDS = 10
_LONGEST_LINE = 4096
_MAX_BYTES = 2**30
_PLAIN = bytes(range(32, 127)) + b"\r\n\t"

_CURES = {
    errno.ENOENT: "there is no such device; check the cable, and {candidates}",
    errno.EACCES: "permission denied; run `sudo usermod -aG dialout $USER`, and log in again",
    errno.ENOTTY: "it is not a serial port; {candidates}",
    errno.EISDIR: "it is a folder; {candidates}",
    errno.EIO: "the device does not respond; unplug it, and plug it in again",
}


class LinkLost(Exception):
    def __init__(self, how: str) -> None:
        super().__init__(f"the port was lost ({how}); check the cable and the board's power")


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
def open_port(url: str, uart: Console) -> Iterator[serial.Serial]:
    # Before it is opened, which would change the rate and the modem lines under its holder.
    if cause := port_locks.why_locked(url):
        raise RunError(f"cannot open port {url}: {cause}")
    try:
        port = serial.serial_for_url(
            url, uart.baud, timeout=_READ_SECONDS, exclusive=True, do_not_open=True
        )
        port.dtr, port.rts = uart.dtr, uart.rts
        if not url.lower().startswith("rfc2217:"):  # which has no write timeout
            port.write_timeout = _WRITE_SECONDS
        port.open()
    except _OPEN_ERRORS as error:
        raise _why_not_open(url, uart.baud, error) from error
    with port_locks.locked(url):
        try:
            for user in port_locks.users(url):  # which took no lock
                progress.warn(f"{user} also has {url} open, and may take the board's output")
            yield port
        finally:
            with contextlib.suppress(*_PORT_ERRORS):
                port.close()


def _why_not_open(url: str, baud: int, error: Exception) -> InputError | RunError:
    number = _error_number(error)
    if isinstance(error, _PORT_ERRORS):
        is_of_the_rate = number == errno.EINVAL and not isinstance(error, OSError)
    else:  # pyserial tells a bad rate from a bad URL only in words
        is_of_the_rate = bool(re.search("baud ?rate", str(error).replace(url, "")))
    if is_of_the_rate:
        return InputError(
            f"port {url} cannot run at {baud} baud; set the console's `baud` to a rate that the "
            "adapter has, such as 115200"
        )
    if not isinstance(error, _PORT_ERRORS):
        return InputError(f"--port {url} is neither a device nor a pyserial URL: {error}")
    if number in (errno.EBUSY, errno.EAGAIN):
        users = " or ".join(port_locks.users(url))
        cure = f"it is busy; close {users or 'the program that has it open, such as screen'}"
    else:
        cure = _CURES.get(number, "").format(candidates=candidates()) or str(error)
    return RunError(f"cannot open port {url}: {cure}")


def _error_number(error: BaseException | None) -> int:
    """pyserial may keep it only in the error that it was handling."""
    while error is not None:
        if error.args and isinstance(error.args[0], int):
            return error.args[0]
        error = error.__context__
    return 0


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
        except _PORT_ERRORS as error:
            raise LinkLost(str(error)) from error

    def next_line(self) -> str | None:
        """The next line that is not empty, or None after a short wait."""
        if not self._lines:
            self._receive()
        return self._lines.popleft().decode(errors="replace") if self._lines else None

    def _receive(self) -> None:
        try:
            data = self._port.read(max(1, self._port.in_waiting))
        except _READ_ERRORS as error:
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
def open_line(url: str, uart: Console, log: Path) -> Iterator[Line]:
    with open_port(url, uart) as port, log.open("ab") as stream:
        yield Line(port, stream, uart.baud)
