"""Listens to a run until it has a whole report or a reason why there is none."""

from kbench.base import progress
from kbench.log import wire
from kbench.log.follower import Follower
from kbench.runners.capture import timeout_message
from kbench.runners.serial.loader import garbled
from kbench.runners.serial.port import Line

_MOST_RESENDS = 5
_MOST_RESTARTS = 3
_SETTLE_SECONDS = 0.3  # of silence, after which nothing more of a message is on its way
_QUIET_SECONDS = 5  # of silence, after which the end of a report may have been lost
_HEADER_SECONDS = 1


class Listener:
    def __init__(self, line: Line, follower: Follower, is_two_way: bool) -> None:
        self._line = line
        self._follower = follower
        self._is_two_way = is_two_way
        self._asked_at = line.clock()
        self._ends_answered = 0
        self.resends = 0

    def listen(self, timeout: float, awaits_header: bool) -> str | None:
        """None once there is a report, or a failure that the log itself explains."""
        line, follower = self._line, self._follower
        deadline, has_started, position = line.clock() + timeout, follower.has_started, ""
        while not follower.has_report:
            if (text := line.next_line()) is not None:
                follower.feed(text)
            if follower.has_started and not has_started:  # the wait for a reset is not the run's
                deadline, has_started = line.clock() + timeout, True
            if (now := self._position()) != position:
                progress.detail(position := now)
            if follower.has_report:
                break
            if (failure := self._failure()) is not None:
                return failure or None
            if line.clock() > deadline:
                return self._why_timed_out(timeout)
        deadline = line.clock() + _HEADER_SECONDS
        while awaits_header and not follower.halt and line.clock() < deadline:
            follower.feed(line.next_line() or "")
        return None

    def _position(self) -> str:
        if not self._follower.has_started:
            return "waiting for the image to start"
        # The operators' numbers come long before their line ends.
        key, _, numbers = self._line.unfinished.partition("kbench: operator ")
        last = numbers.split()[-1:] if not key else []
        return f"operator {last[0]}" if last else self._follower.position

    def _failure(self) -> str | None:
        """A reason to give up; an empty one if the log has its own. Asks again where it can."""
        line, follower = self._line, self._follower
        silence = line.clock() - max(line.last_heard, self._asked_at)
        if follower.was_reset:
            return "the board was reset in mid-run; check its power and any watchdog"
        if follower.restarts > _MOST_RESTARTS:
            return "the image restarts again and again; check the board's power and any watchdog"
        if silence < _SETTLE_SECONDS:
            return None
        if follower.has_failed:
            return ""
        if follower.halt and follower.halt.word == "fault":
            return f"the core stopped with a fault, and return code {follower.halt.values[0]:#x}"
        has_ended = follower.reports_ended > self._ends_answered or bool(follower.halt)
        is_stalled = silence > _QUIET_SECONDS and line.received > 0
        if has_ended or (
            is_stalled and follower.has_started and (follower.position == "report" or self.resends)
        ):
            return self._ask_again()
        if is_stalled and self._is_two_way:  # all that marks the report may have been lost
            self._send_request()
        return None

    def _ask_again(self) -> str | None:
        if not self._is_two_way:
            if not self._follower.has_started:  # the tail of an earlier run
                self._ends_answered = self._follower.reports_ended
                return None
            return (
                "the link damaged the report, and is one-way, so it cannot be asked for; run again"
            )
        if self.resends == _MOST_RESENDS:
            return "the link damages the report again and again; check the cable, or lower `baud`"
        self.resends += 1
        self._follower.halt = None
        self._send_request()
        return None

    def _send_request(self) -> None:
        self._ends_answered, self._asked_at = self._follower.reports_ended, self._line.clock()
        self._line.send(wire.RESEND)

    def _why_timed_out(self, timeout: float) -> str:
        line, follower = self._line, self._follower
        if follower.has_started and follower.session.phase is None:
            return (
                f"the image was started, but did not finish starting up in {timeout:g} s; reset "
                "the board, and check the target with `kbench doctor --port`, or raise --timeout"
            )
        if follower.has_started:
            return timeout_message(timeout)
        if follower.other_builds:
            builds = ", ".join(sorted(follower.other_builds))
            return f"the board runs another image (build {builds}); load this one, and reset it"
        if line.is_garbled:
            return garbled(line)
        heard = "printed nothing of this image" if line.received else "was silent"
        return (
            f"the board {heard} for {timeout:g} s; load the image and reset the board while "
            "kbench listens, or try `kbench doctor --port`"
        )
