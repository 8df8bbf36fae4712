"""Hears the self-test's records, each whole and in its turn or not at all."""

import re
import struct
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from kbench.log import wire
from kbench.log.follower import Follower
from kbench.runners.serial.port import Line

_RECORD = re.compile(r"kbench: test ([a-z]+)((?: [0-9a-f]{8})+) ([0-9a-f]{8})$")
_CRASH = re.compile(r"kbench: trap( [0-9a-f]{8}){4}$")


class Damaged(Exception):
    """The link lost or changed a record."""


class Stopped(Exception):
    """The self-test got no further. The text says how it stopped."""


@dataclass(frozen=True)
class Record:
    word: str
    number: int
    values: tuple[int, ...]
    heard_at: float = 0.0


def parse_record(line: str, build_id: str, heard_at: float = 0.0) -> Record | None:
    """None for any other line, a damaged one, and one from another build."""
    if not (found := _RECORD.search(line)):
        return None
    words = [int(word, 16) for word in found[2].split()]
    summed = (build_id + found[1]).encode() + struct.pack(f"<{len(words)}I", *words)
    if zlib.crc32(summed) != int(found[3], 16):
        return None
    return Record(found[1], words[0], tuple(words[1:]), heard_at)


class Records(Follower):
    def __init__(
        self, line: Line, build_id: str, patience: float, check_link: Callable[[], None]
    ) -> None:
        """`check_link` may raise, before a silence is taken for a hang."""
        super().__init__(build_id)
        self._line = line
        self._patience = patience
        self._check_link = check_link
        self._heard: deque[tuple[str, float]] = deque()
        self._last: Record | None = None
        self._has_finished = False

    def feed(self, line: str) -> None:
        super().feed(line)
        if line:
            self._heard.append((line, self._line.clock()))

    def forget(self) -> None:
        super().forget()
        self._heard.clear()

    def await_hello(self, seconds: float, is_just_started: bool) -> bool:
        """Unless the self-test `is_just_started`, its other records are from an earlier run."""
        deadline, has_spoken = self._line.clock() + seconds, False
        while heard := self._next_line(deadline):
            record = parse_record(heard[0], self._build_id)
            if record and record.number == 0:
                self._last = record
                return True
            if record and is_just_started:
                self._has_finished = record.word == "done"
                raise Damaged
            if is_just_started and self.halt:
                if self.halt.word == "fault":
                    return False
                raise Damaged
            has_spoken |= bool(record) or self._build_id in heard[0]
        if has_spoken:
            raise Damaged
        return False

    def take(self, word: str) -> Record:
        """The next record. After a line that cannot be read, silence proves no hang."""
        assert self._last
        deadline, is_in_doubt = self._line.clock() + self._patience, False
        while heard := self._next_line(deadline):
            text, heard_at = heard
            record, news = parse_record(text, self._build_id, heard_at), wire.parse_reply(text)
            if record and record.number == self._last.number + 1 and record.word == word:
                self._last = record
                return record
            if record and record.number == self._last.number:  # the link doubled it
                continue
            if text.endswith(f"start {self._build_id}") or (news and news.word == "ready"):
                raise Stopped("the board was reset")
            if record or (news and news.word == "halted"):
                self._has_finished = not record or record.word == "done"
                raise Damaged
            if (news and news.word == "fault") or _CRASH.search(text):
                raise Damaged if is_in_doubt else Stopped("the core stopped with a fault")
            is_in_doubt |= not news
        if is_in_doubt or self._line.unfinished:
            raise Damaged
        self._check_link()
        raise Stopped(f"the core hung, or the link fell silent, for {self._patience:g} s")

    def await_end(self, seconds: float) -> None:
        """Lets the self-test finish, since a loader on the same core is deaf until then."""
        deadline = self._line.clock() + seconds
        while not self._has_finished and (heard := self._next_line(deadline)):
            self._has_finished = "test done" in heard[0]

    def _next_line(self, deadline: float) -> tuple[str, float] | None:
        while not self._heard and self._line.clock() < deadline:
            if (text := self._line.next_line()) is not None:
                self.feed(text)
        return self._heard.popleft() if self._heard else None
