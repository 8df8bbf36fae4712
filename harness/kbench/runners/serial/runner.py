"""The `serial` runner: an image runs on a board, and is heard through its UART."""

import contextlib
import os
from pathlib import Path

from kbench.base.text import plural
from kbench.builder.image import Image
from kbench.config.options import RunOptions
from kbench.runners.capture import Capture, Request, header_totals
from kbench.runners.serial.listener import Listener
from kbench.runners.serial.load_methods import (
    choose_method,
    needs_virtual_board,
    settle_method,
    start_image,
)
from kbench.runners.serial.loader import LoaderError
from kbench.runners.serial.port import Line, LinkLost, open_line, require_port
from kbench.target.spec import Target


def check(target: Target, options: RunOptions) -> None:
    choose_method(target, options.load)
    port = require_port(options.port)
    if needs_virtual_board(target, options.load):  # a real board's fault is told before the build
        assert target.uart
        with open_line(port, target.uart, Path(os.devnull)) as line, contextlib.suppress(LinkLost):
            settle_method(target, options.load, line)


def run(image: Image, request: Request) -> Capture:
    target = image.manifest.target
    assert target.uart
    with open_line(require_port(request.options.port), target.uart, request.log) as line:
        return converse(image, line, request.options.load, request)


def converse(image: Image, line: Line, method: str | None, request: Request) -> Capture:
    target, follower = image.manifest.target, request.follower
    assert target.uart
    listener = Listener(line, follower, target.uart.two_way)
    try:
        start_image(image, line, settle_method(target, method, line), request.folder, follower)
        failure = listener.listen(request.timeout, awaits_header=target.relay is not None)
    except LoaderError as error:
        failure = str(error)
    except LinkLost as error:
        failure = None if follower.has_report else str(error)

    if failure:  # a hang leaves the operator's number on a line that never ends
        follower.feed(line.unfinished)

    notes = []
    if follower.other_builds:
        builds = ", ".join(sorted(follower.other_builds))
        notes.append(f"Output of another image (build {builds}) was ignored.")
    if follower.restarts:
        notes.append(f"The image restarted {plural(follower.restarts, 'time')} in mid-run.")
    if listener.resends:
        notes.append(
            f"The report was damaged, and asked for again {plural(listener.resends, 'time')}."
        )
    totals = header_totals(follower.halt.values) if follower.halt else None
    return Capture(
        request.log, "serial", "cycles", {}, failure, totals, tuple(notes), was_followed=True
    )
