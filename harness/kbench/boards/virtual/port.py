"""The pty at which a virtual board's UART appears."""

import contextlib
import os
import select
import time
import tty
from collections.abc import Callable, Iterator

from kbench.boards.virtual.debug_port import DebugPort
from kbench.boards.virtual.machine import Machine
from kbench.target.spec import Target

_CHUNK = 65536
_TICK_SECONDS = 0.1
_UNHEARD_SECONDS = 2


class _Wire:
    """One direction. As on a cable, what nobody takes is lost, and the sender goes on."""

    def __init__(self, source: int, sink: int, sift: Callable[[bytes], bytes] = bytes) -> None:
        self._sift = sift
        self.source, self.sink = source, sink
        self.held = b""
        self._last_taken = time.monotonic()

    def move(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self.held = self.held or self._sift(os.read(self.source, _CHUNK))
            self.held = self.held[os.write(self.sink, self.held) :]
            self._last_taken = time.monotonic()
        if time.monotonic() - self._last_taken > _UNHEARD_SECONDS:
            self.held = b""


class Port:
    def __init__(self, machine: Machine, target: Target, master: int, name: str) -> None:
        self.name = name
        self._debug = DebugPort(machine, target)
        self._to_host = _Wire(machine.from_board, master)
        self._wires = _Wire(master, machine.to_board, self._debug.sift), self._to_host

    def carry(self) -> None:
        """Moves bytes both ways, after a short wait for any."""
        sources = [wire.source for wire in self._wires if not wire.held]
        select.select(sources, [wire.sink for wire in self._wires if wire.held], [], _TICK_SECONDS)
        for wire in self._wires:
            wire.move()
        self._to_host.held += self._debug.take_answers()


@contextlib.contextmanager
def open_port(machine: Machine, target: Target) -> Iterator[Port]:
    master, slave = os.openpty()  # the slave stays open, so that users may come and go
    try:
        tty.setraw(slave)
        os.set_blocking(master, False)
        yield Port(machine, target, master, os.ttyname(slave))
    finally:
        os.close(master)
        os.close(slave)
