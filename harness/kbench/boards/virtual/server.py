"""`board`: a target in Renode, behind a serial port."""

import contextlib
import os
import select
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType

from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.resources import bundled_targets
from kbench.boards.virtual.machine import started
from kbench.builder.elf import Elf
from kbench.builder.image import Image, open_image
from kbench.config import project
from kbench.target.loader import load_target
from kbench.target.spec import Target

_STDIN = 0


def serve_board(
    target: PathLike | None, image: PathLike | None, announce: Callable[[str], object]
) -> None:
    """Gives `announce` the port once the board answers, and serves until it is interrupted."""
    if sys.platform == "win32":
        raise InputError("a virtual board needs a pty, which Windows lacks; run it in WSL")
    from kbench.boards.virtual.port import open_port

    if image is not None and not Path(image).is_dir():
        raise InputError(f"--image {image} is not a folder; give one that `kbench build` made")
    built = None if image is None else open_image(Path(image))
    board = _choose_target(target, built)
    with (
        _handling(signal.SIGINT, signal.default_int_handler),  # a script's `&` would ignore it
        _reset_button() as was_pressed,
        started(board, Elf(built.elf) if built else None) as machine,
        open_port(machine, board) as port,
        contextlib.suppress(KeyboardInterrupt),  # the usual way to switch it off
    ):
        announce(port.name)
        while True:
            port.carry()
            machine.check_alive()
            if was_pressed():
                machine.reset()


def _choose_target(name: PathLike | None, image: Image | None) -> Target:
    boards = ", ".join(each for each in bundled_targets() if load_target(each).is_board)
    if name is None and image:
        target = image.manifest.target
    elif name := name or project.default("target"):
        target = load_target(name)
    else:
        raise InputError(f"a board needs --target: a TOML file, or one of {boards}")
    if not target.is_board:
        raise InputError(
            f'target {target.name} is not a board; give it a UART and `runner = "serial"`, or '
            f"choose from {boards}"
        )
    if image and _wiring(image.manifest.target) != _wiring(target):
        raise InputError(
            f"the image is for target {image.manifest.target.name}, whose memory or console is "
            f"not this board's; build it with --target {target.name}"
        )
    return target


def _wiring(target: Target) -> object:
    return target.memory, target.console.kind, target.console.address, target.halt


@contextlib.contextmanager
def _reset_button() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether Enter or SIGUSR1 has come since it last said so."""
    signals: list[int] = []

    def was_pressed() -> bool:
        count = len(signals)
        del signals[:count]
        return b"\n" in _typed() or count > 0

    with _handling(signal.SIGUSR1, lambda number, _: signals.append(number)):
        yield was_pressed


@contextlib.contextmanager
def _handling(number: int, handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


def _typed() -> bytes:
    if sys.stdin is None:  # closed, so that its number may be another file's
        return b""
    with contextlib.suppress(OSError):
        # A background job that reads its terminal is stopped.
        is_ours = not os.isatty(_STDIN) or os.tcgetpgrp(_STDIN) == os.getpgrp()
        if is_ours and select.select([_STDIN], [], [], 0)[0]:
            return os.read(_STDIN, 4096)
    return b""
