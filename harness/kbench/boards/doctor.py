"""`doctor --port`: runs the self-test on a board, and tells each step as it ends."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import RunError
from kbench.base.files import PathLike, make_folder
from kbench.base.text import plural, slug
from kbench.base.units import parse_seconds
from kbench.boards.selftest import baud
from kbench.boards.selftest.image import as_compiled, built_selftest
from kbench.boards.selftest.records import Damaged, Records, parse_record
from kbench.boards.selftest.step import Step
from kbench.boards.selftest.steps import follow_steps
from kbench.builder.image import Image
from kbench.log import wire
from kbench.runners.serial.load_methods import (
    Route,
    choose_method,
    greet,
    settle_method,
    start_image,
)
from kbench.runners.serial.loader import ItcmRefusal, Loader, LoaderError, LoaderRefusal
from kbench.runners.serial.port import Line, LinkLost, open_port, require_port
from kbench.target.loader import load_target
from kbench.target.spec import Console, Target

_PATIENCE_SECONDS = 30
_MANUAL_PATIENCES = 10  # a person needs longer to load an image
_END_SECONDS = 5
_GREETINGS = 3
_MOST_RUNS = 3


@dataclass(frozen=True)
class Examination:
    """Iterating over it runs the self-test, and raises RunError if the link fails."""

    target: Target
    url: str
    method: Route
    patience: float
    log: Path
    is_method_named: bool = True

    def __iter__(self) -> Iterator[Step]:
        uart = self.target.uart
        assert uart
        with (
            built_selftest(self.target) as image,
            open_port(self.url, uart) as port,
            self.log.open("ab") as log,
        ):
            yield from Visit(self, image, uart, port, Line(port, log, uart.baud)).steps()


def examine(
    target: PathLike, port: str, load: str | None = None, timeout: float | None = None
) -> Examination:
    patience = _PATIENCE_SECONDS if timeout is None else parse_seconds("timeout", timeout)
    board = load_target(target)
    method = choose_method(board, load)
    folder = make_folder(Path("kbench-out", f"doctor-{slug(board.name)}").absolute())
    descriptor, log = tempfile.mkstemp(".log", "serial-", folder)
    os.close(descriptor)
    return Examination(board, require_port(port), method, patience, Path(log), bool(load))


@dataclass(frozen=True)
class Visit:
    """An examination whose port is open."""

    asked: Examination
    image: Image
    uart: Console
    port: baud.Tunable
    line: Line

    def steps(self) -> Iterator[Step]:
        try:
            asked = self.asked
            if not asked.is_method_named:
                asked = replace(asked, method=settle_method(asked.target, None, self.line))
            if asked.method == "serial" and (rate := self._loader_rate()) != self.uart.baud:
                yield baud.judge_rate(self.uart, rate)
            else:
                yield from replace(self, asked=asked)._runs()
        except ItcmRefusal as error:
            yield Step("start-up", "FAILED", str(error))
        except (LoaderError, LinkLost) as error:
            raise RunError(str(error), self.asked.log) from error

    def _runs(self) -> Iterator[Step]:
        """Runs the self-test again after damage, where that takes no flashing and no person."""
        told: set[tuple[str, str]] = set()
        runs = _MOST_RUNS if self.asked.method == "serial" else 1
        for _ in range(runs):
            records = self._records(self.image)
            try:
                for step in self._run(records):
                    if (step.name, step.status) not in told:
                        told.add((step.name, step.status))
                        yield step
                return
            except Damaged:
                records.await_end(_END_SECONDS)
        raise RunError(
            f"the link damaged the self-test's output in {plural(runs, 'run')} of {runs}; "
            "check the cable, or lower `baud`",
            self.asked.log,
        )

    def _run(self, records: Records) -> Iterator[Step]:
        method, target = self.asked.method, self.asked.target
        answers = Step("console", "ok", f"answers at {self.uart.baud} baud")
        if method == "serial":
            yield answers
        try:
            has_spoken = self._start(self.image, records)
        except ItcmRefusal:
            raise
        except LoaderRefusal as error:
            cure = "correct the target's `memory`, `console` and `loader`"
            yield Step("start-up", "FAILED", f"{error.cause}; {cure}")
            return
        if not has_spoken and method != "serial":
            yield baud.judge_rate(self.uart, self._beacon_rate())
        elif not has_spoken:
            text = (
                "the self-test was loaded and started, but never said hello; check the regions for "
                "code and data, and that the loader was built with the same `console`"
            )
            yield Step("start-up", "FAILED", text)
        else:
            yield answers
            yield Step("start-up", "ok", "the self-test runs")
            progress.step("Testing")
            yield from follow_steps(target, self.line, records, may_be_rom=method != "serial")
            records.await_end(_END_SECONDS)

    def _records(self, image: Image) -> Records:
        return Records(self.line, image.manifest.build_id, self.asked.patience, self._check_link)

    def _check_link(self) -> None:
        """Raises if a silence is the link's doing, where a loader can show that."""
        if self.asked.method != "serial":
            return
        loader = Loader(self.line)
        if self.asked.target.relay:  # which answers whatever the core does
            loader.greet(_GREETINGS)
            return
        with contextlib.suppress(LoaderError):
            loader.greet(1)
            raise Damaged  # the self-test has ended, unheard

    def _start(self, image: Image, records: Records) -> bool:
        method = self.asked.method
        start_image(as_compiled(image), self.line, method, self.asked.log.parent, records)
        seconds = self.asked.patience * (_MANUAL_PATIENCES if method == "manual" else 1)
        return records.await_hello(seconds, is_just_started=method == "serial")

    def _loader_rate(self) -> int:
        progress.step("Checking the console")
        try:
            greet(Loader(self.line), self.asked.target, _GREETINGS)
        except LoaderRefusal:
            raise
        except LoaderError as error:
            hello = wire.frame(wire.HELLO, 1, 0, 0)
            if rate := baud.find_rate(self.uart, self.port, self.line, hello, wire.parse_reply):
                return rate
            raise LoaderError(
                "no loader answers at any baud rate; reset the board, check the port and its "
                "wiring, or use --load command or manual"
            ) from error
        return self.uart.baud

    def _beacon_rate(self) -> int:
        """With no loader to call, the board must keep talking while the rates are tried."""
        if not self.line.is_garbled:
            heard = "printed nothing of the self-test" if self.line.received else "was silent"
            raise LoaderError(
                f"the board {heard}; check the port and its wiring, the console's `kind` and "
                "`address`, and that the image was loaded and started"
            )
        with built_selftest(self.asked.target, is_beacon=True) as beacon:
            build_id, method = beacon.manifest.build_id, self.asked.method
            start_image(
                as_compiled(beacon), self.line, method, self.asked.log.parent, self._records(beacon)
            )
        if method == "manual":
            self._await_any_output()
        rate = baud.find_rate(
            self.uart, self.port, self.line, b"", lambda text: parse_record(text, build_id)
        )
        if rate is None or rate == self.uart.baud:
            cause = "at times" if rate else "at every baud rate tried"
            raise LoaderError(f"the board's output is garbled {cause}; check the wiring and ground")
        return rate

    def _await_any_output(self) -> None:
        line, received = self.line, self.line.received
        deadline = line.clock() + self.asked.patience * _MANUAL_PATIENCES
        while line.received == received and line.clock() < deadline:
            line.next_line()
