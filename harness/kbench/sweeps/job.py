"""One run in a process of its own, so that a crash costs only that run."""

import contextlib
import pickle
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from kbench.base import installation
from kbench.base.errors import KbenchError
from kbench.base.processes import spawn
from kbench.config.project import NO_PROJECT
from kbench.result.record import Result

JOB, REPLY = "job.pickle", "reply.pickle"
_POLL_SECONDS = 0.2

Refusal = Literal["too big", "bad input"]


class Job(Struct, frozen=True):
    model: str
    arguments: dict[str, Any]  # all that it is run with, since it inherits nothing
    installation: tuple[str, dict[str, str]] | None = None  # what another machine must have


class Reply(Struct, frozen=True):
    result: Result | None = None
    failure: str | None = None
    log: bytes = b""
    warnings: tuple[str, ...] = ()
    has_crashed: bool = False
    refusal: Refusal | None = None


def this_installation() -> tuple[str, dict[str, str]]:
    return installation.fingerprint(), installation.package_versions()


def execute(job: Job, stop: threading.Event | None = None, cwd: Path | None = None) -> Reply:
    try:
        with tempfile.TemporaryDirectory(prefix="kbench-", ignore_cleanup_errors=True) as scratch:
            return _execute_in(Path(scratch), job, stop or threading.Event(), cwd)
    except (KbenchError, OSError) as error:
        return Reply(failure=str(error))


def _execute_in(folder: Path, job: Job, stop: threading.Event, cwd: Path | None) -> Reply:
    (folder / JOB).write_bytes(pickle.dumps(job))
    command = [sys.executable, "-P", "-m", "kbench.sweeps.job_child", str(folder)]
    said = folder / "child.log"
    with said.open("wb") as log, spawn(command, stdout=log, cwd=cwd, env=NO_PROJECT) as child:
        while child.returncode is None and not stop.is_set():
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_POLL_SECONDS)
    if child.returncode:
        failure = f"the run's process ended with status {child.returncode}"
        failure += "; if memory ran out, lower --jobs"
        return Reply(failure=failure, log=said.read_bytes(), has_crashed=True)
    reply: Reply = pickle.loads((folder / REPLY).read_bytes())
    return reply
