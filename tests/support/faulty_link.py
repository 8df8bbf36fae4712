"""A link that damages what crosses it, on a clock of its own so that a stall costs no time."""

import random
from collections import deque

from kbench.log import wire

FAULTS = ("drop", "flip", "double", "burst", "stale", "stall", "reset", "hang-up")


class FaultyPort:
    """Replays a capture, and its report again when asked, as a board with a UART does."""

    def __init__(self, capture, stale, seed, is_two_way):
        self.random = random.Random(seed)
        self.faults = self.random.sample(FAULTS, self.random.randint(1, 3))
        self.now = 0.0
        self._capture, self._is_two_way = capture, is_two_way
        self._report = capture[capture.index(b"kbench: begin") :]
        self._severity = self.random.choice([0, 0.4, 1])  # how often a repeat is damaged too
        self._pending = deque()  # bytes to deliver, seconds to stall, or None to hang up
        first = self._damaged(capture, 1)
        if "reset" in self.faults:
            first = first[: self.random.randrange(len(first))]
            first += self.random.choice([capture, b"", b"\0\xff"])
        if "stale" in self.faults:
            first = stale[self.random.randrange(len(stale)) :] + first
        self._queue(first)
        for fault, event in (("stall", self.random.choice([0.5, 7, 1000])), ("hang-up", None)):
            if fault in self.faults:
                self._pending.insert(self.random.randrange(len(self._pending) + 1), event)

    @property
    def must_recover(self):
        """Whether a whole report comes, or would if it were asked for."""
        is_mendable = self._is_two_way and not self._severity
        return self.faults == ["stale"] or (
            is_mendable and not {"stall", "reset", "hang-up"}.intersection(self.faults)
        )

    def _damaged(self, data, chance):
        data = bytearray(data)
        for fault in self.faults:
            for _ in range(self.random.randint(1, 3) * (self.random.random() < chance)):
                at = self.random.randrange(len(data) or 1)
                byte = bytes(data[at : at + 1])
                if fault == "drop":
                    del data[at : at + 1]
                elif fault == "flip" and byte:
                    data[at] ^= 1 << self.random.randrange(8)
                elif fault == "double":
                    data[at:at] = byte
                elif fault == "burst":
                    del data[at : at + self.random.randrange(400)]
        return bytes(data)

    def _queue(self, data):
        while data:
            size = self.random.randint(1, 600)
            self._pending.append(data[:size])
            data = data[size:]

    in_waiting = 1

    def read(self, _size):
        event = self._pending.popleft() if self._pending else 0.05
        if event is None:
            raise OSError("device disconnected")
        if isinstance(event, bytes):
            self.now += len(event) / 11520
            return event
        self.now += min(event, 0.25)
        if event > 0.25:
            self._pending.appendleft(event - 0.25)
        return b""

    def write(self, data):
        assert (data, self._is_two_way) == (wire.RESEND, True)
        self._queue(self._damaged(self._report, self._severity))
