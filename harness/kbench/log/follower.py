"""Picks one image's output out of all that comes over a link."""

import re
from collections.abc import Iterable

from kbench.log import wire
from kbench.log.session import Session

_OPENING = re.compile(r"kbench: (start|begin \d+) ([0-9a-f]{16})\b")
_DAMAGED_DIGITS = 4  # an id that differs in no more is taken for ours, damaged


class Follower:
    def __init__(self, build_id: str) -> None:
        self._build_id = build_id
        self._is_ours: bool | None = None  # whose output is coming, if that is known
        self._has_ended = False
        self.session = Session()
        self.other_builds: set[str] = set()
        self.restarts = 0
        self.was_reset = False  # and came back to the loader, not to the image
        self.halt: wire.Reply | None = None
        self.reports_ended = 0

    @property
    def has_started(self) -> bool:
        return bool(self._is_ours)

    @property
    def has_report(self) -> bool:
        return self.session.readout is not None

    @property
    def has_failed(self) -> bool:
        return bool(self.session.error or self.session.trap)

    @property
    def hears_another_image(self) -> bool:
        return self._is_ours is False

    @property
    def position(self) -> str:
        phase, operator = self.session.phase, self.session.operator
        return (phase or "starting") + ("" if operator is None else f", operator {operator}")

    def forget(self) -> None:
        """An image is about to be started, so all that was heard is from an earlier run."""
        self._is_ours, self._has_ended, self.was_reset = None, False, False
        self.session, self.halt = Session(), None
        self.restarts = self.reports_ended = 0

    def read(self, lines: Iterable[str]) -> None:
        """A simulator's whole log, which is the image's from its first line."""
        self._is_ours = True
        for line in lines:
            self.feed(line)

    def feed(self, line: str) -> None:
        if reply := wire.parse_reply(line):
            self._news(reply)
            return
        if self.has_report:
            return
        if opening := _OPENING.search(line):
            self._opening(opening[1] == "start", opening[2])
            line = line[opening.start() :]
        if "kbench: end " in line and not self.hears_another_image:
            self.reports_ended += 1
            self._has_ended = True
        if self._is_ours:
            self.session.feed(line)
            # The id is inside the sum, so this holds whatever the link has done to the lines.
            if self.session.readout and self.session.readout.build_id != self._build_id:
                self.session.readout = None

    def _news(self, reply: wire.Reply) -> None:
        if reply.word == "started":  # whatever came before is stale, even from the same build
            self.forget()
            self._is_ours = True
        elif reply.word == "ready":
            self.was_reset = self.has_started and not self.has_report
        elif reply.word == "overflowed" and self._is_ours:
            self.session.error = self.session.error or "log"
        elif reply.word in ("halted", "fault") and self._is_ours:
            self.halt, self._has_ended = reply, True

    def _opening(self, is_boot: bool, build_id: str) -> None:
        if sum(a != b for a, b in zip(build_id, self._build_id, strict=True)) > _DAMAGED_DIGITS:
            self._is_ours = False
            self.other_builds.add(build_id)
            return
        self._is_ours = True
        if is_boot:
            # A relay sends the whole log again when it is asked, which is no restart.
            is_under_way = self.session.phase not in (None, "report") and not self._has_ended
            self.restarts += is_under_way
            self.session, self.halt, self.was_reset = Session(), None, False
