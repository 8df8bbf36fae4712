"""A target in Renode as a board: it runs the resident loader, and its UART is a pair of pipes."""

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import RunError
from kbench.base.files import write_atomically
from kbench.base.scratch import plain_temporary_folder
from kbench.boards.virtual.files import FROM_BOARD, LOAD, RESET, TO_BOARD, board_files
from kbench.builder.elf import Elf
from kbench.log import wire
from kbench.runners.renode import runner
from kbench.target.spec import Target
from kbench.tools.search import require


@dataclass(frozen=True)
class Machine:
    to_board: int  # descriptors that never block
    from_board: int
    _child: subprocess.Popen[bytes]
    _folder: Path

    def reset(self) -> None:
        (self._folder / RESET).touch()

    def load(self, segments: Mapping[int, bytes], entry: int, answer: str) -> None:
        """Resets the board, writes its memory and starts it. `answer` precedes what it prints."""
        for address, contents in segments.items():
            write_atomically(self._folder / f"{LOAD}.{address}", contents)
        lines = (str(entry), answer, " ".join(map(str, segments)), "")
        write_atomically(self._folder / LOAD, "\n".join(lines).encode())

    def check_alive(self) -> None:
        if self._child.poll() is not None:
            why = runner.complaint(self._folder)
            raise RunError(f"Renode ended: {why}; check the target file and `kbench doctor`")


@contextlib.contextmanager
def started(target: Target, image: Elf | None) -> Iterator[Machine]:
    """The machine, once its loader has spoken."""
    tool, files = require("renode"), board_files(target, image)
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(
                prefix="kbench-", dir=plain_temporary_folder(), ignore_cleanup_errors=True
            )
        )
        folder = Path(scratch)
        for name, content in files.items():
            write_atomically(folder / name, content)
        to_board, from_board = (
            stack.enter_context(_pipe(folder / n)) for n in (TO_BOARD, FROM_BOARD)
        )
        output = stack.enter_context((folder / runner.OWN_OUTPUT).open("wb"))
        progress.step("Starting Renode")
        child = stack.enter_context(runner.launched(tool, folder, output))
        machine = Machine(to_board, from_board, child, folder)
        _await_ready(machine)
        yield machine


@contextlib.contextmanager
def _pipe(path: Path) -> Iterator[int]:
    os.mkfifo(path)
    descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)  # both ways, so as not to wait for Renode
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _await_ready(machine: Machine) -> None:
    heard, deadline = "", time.monotonic() + runner.START_UP_SECONDS
    while not (heard.endswith("\n") and wire.parse_reply(heard)):
        machine.check_alive()
        if time.monotonic() > deadline:
            raise RunError(
                f"the virtual board did not answer in {runner.START_UP_SECONDS} s; check the "
                "target file and `kbench doctor`"
            )
        time.sleep(0.05)
        with contextlib.suppress(BlockingIOError):
            heard += os.read(machine.from_board, 4096).decode(errors="replace")
