"""Child processes that never outlive kbench."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from kbench.base.errors import RunError
from kbench.base.scratch import child_environment

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.004

Stream = IO[bytes] | int


def _die_with_parent() -> Callable[[], object] | None:
    """Covers the one case that no handler can: kbench itself is killed outright."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


def _signal_group(child: subprocess.Popen[bytes], name: str) -> None:
    if sys.platform == "win32":
        child.kill()
        return
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, getattr(signal, name))


@contextlib.contextmanager
def spawn(
    command: Sequence[str | Path],
    *,
    stdout: Stream = subprocess.PIPE,
    stderr: Stream = subprocess.STDOUT,
    stdin: Stream = subprocess.DEVNULL,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts `command` with `env` added, and ends it and its children on leaving the block."""
    try:
        child = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=cwd,
            env={**child_environment(), **(env or {})},
            start_new_session=True,
            preexec_fn=_die_with_parent(),
        )
    except OSError as error:
        raise RunError(f"cannot start {command[0]}: {error.strerror}") from error
    with child:
        try:
            yield child
        finally:
            try:
                # First politely, since ninja has children in other groups that only it can end.
                _signal_group(child, "SIGTERM")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(_GRACE_SECONDS)
            finally:
                _signal_group(child, "SIGKILL")


def output_of(
    command: Sequence[str | Path], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> tuple[int, str]:
    """Runs `command` to its end, and gives its exit status and all that it printed."""
    with spawn(command, cwd=cwd, env=env) as child:
        output, _ = child.communicate()
        return child.returncode, output.decode(errors="replace")


def has_ended(child: subprocess.Popen[bytes], seconds: float) -> bool:
    """Waits that long at most. `Popen.wait` would oversleep the end by up to 50 ms."""
    deadline = time.monotonic() + seconds
    while child.poll() is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return child.returncode is not None
