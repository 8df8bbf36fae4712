"""What every runner gives back, and the loop that they share."""

import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kbench.base import progress
from kbench.base.measures import Measure
from kbench.base.processes import has_ended
from kbench.config.options import RunOptions
from kbench.log.decoration import undecorated
from kbench.log.follower import Follower
from kbench.profile.trace import Trace
from kbench.runners.outcome import Watched

_MAX_LOG_BYTES = 2**30
_POLL_SECONDS = 0.1
_TAIL_BYTES = 1024
_POSITION = re.compile(rb"kbench: (phase \S+|operator)(?:[ \d]* (\d+) )?")


@dataclass(frozen=True)
class Request:
    folder: Path  # new, and this run's own
    timeout: float
    follower: Follower  # for a runner that must act on what it hears
    options: RunOptions = field(default_factory=RunOptions)

    @property
    def log(self) -> Path:
        return self.folder / "console.log"


@dataclass(frozen=True)
class Capture:
    log: Path
    runner: str  # as a result names it
    measure: Measure
    tools: Mapping[str, str]
    failure: str | None = None  # why the run did not end by itself, where the runner knows
    totals: tuple[int, int] | None = None  # iterations and cycles, as read from memory
    notes: tuple[str, ...] = ()  # what a reader of the numbers must know about this runner
    was_followed: bool = False  # whether the request's follower has heard the log already
    timing: Mapping[str, int] = field(default_factory=dict)  # a timing model's parameters
    # Of the instructions in each of the last few inferences, by that inference's count.
    vector_shares: Mapping[int, float] = field(default_factory=dict)
    custom_models: dict[str, str] = field(default_factory=dict)  # the hash of each that it loaded
    trace: Trace | None = None  # for --explain, or of a library's kernels
    watched: Watched | None = None  # from a runner that watches the stack pointer


def header_totals(words: Sequence[int]) -> tuple[int, int] | None:
    """The iterations and cycles, if `words` are the four of an output header."""
    if len(words) != 4:
        return None
    _status, iterations, low, high = words
    return iterations, high << 32 | low


def supervise(
    child: subprocess.Popen[bytes], request: Request, log: Path | None = None
) -> str | None:
    """Waits for `child` and shows its progress. Gives the reason if it had to be given up."""
    log = log or request.log
    deadline = time.monotonic() + request.timeout
    while True:
        if has_ended(child, min(_POLL_SECONDS, request.timeout)):
            return None
        if time.monotonic() > deadline:
            return timeout_message(request.timeout)
        size = log.stat().st_size if log.exists() else 0
        if size >= _MAX_LOG_BYTES:
            return "the run was stopped when its log reached the limit of 1 GiB"
        if size:
            _show_position(log, size)


def timeout_message(seconds: float) -> str:
    return f"the run was stopped after {seconds:g} s (--timeout allows more)"


def _show_position(log: Path, size: int) -> None:
    with log.open("rb") as stream:
        stream.seek(max(0, size - _TAIL_BYTES))
        found = _POSITION.findall(undecorated(stream.read(_TAIL_BYTES)))
    if found:
        progress.detail(
            b" ".join(found[-1]).decode(errors="replace").removeprefix("phase ").strip()
        )
