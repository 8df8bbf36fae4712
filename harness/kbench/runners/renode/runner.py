"""Runs an image on Renode, headless."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import msgspec

from kbench.base import progress
from kbench.base.errors import RunError
from kbench.base.files import write_atomically
from kbench.base.processes import spawn
from kbench.base.scratch import plain_temporary_folder
from kbench.base.text import printable
from kbench.builder.elf import Elf
from kbench.builder.image import Image
from kbench.config.options import RunOptions
from kbench.runners.capture import Capture, Request, header_totals, supervise
from kbench.runners.renode.files import IMAGE, OUTCOME, SCRIPT, check_console, renode_files
from kbench.runners.renode.memory_fence import check_spans, fenced_spans
from kbench.target.spec import Target
from kbench.tools.search import Tool, require

ARGUMENTS = ("--disable-gui", "--console", "--plain", "-e", f"include @{SCRIPT}")

OWN_OUTPUT = "renode.log"
START_UP_SECONDS = 180


class _Outcome(msgspec.Struct, frozen=True):
    """What the hooks saw when the core stopped."""

    ending: str
    pc: int
    words: tuple[int, ...]  # the output header, or `tohost`


def check(target: Target, _options: RunOptions | None = None) -> None:
    check_console(target)
    check_spans(target, fenced_spans(target))
    require("renode")


def run(image: Image, request: Request) -> Capture:
    renode, elf, folder = require("renode"), Elf(image.elf), request.folder
    files = renode_files(image.manifest.target, elf, request.log.name)
    for name, content in files.items():
        write_atomically(folder / name, content)
    with contextlib.suppress(OSError):  # only for repeating the run by hand
        (folder / IMAGE).symlink_to(image.elf)

    with (
        tempfile.TemporaryDirectory(
            prefix="kbench-", dir=plain_temporary_folder(), ignore_cleanup_errors=True
        ) as scratch,
        (folder / OWN_OUTPUT).open("wb") as output,
    ):
        # Renode works among links, since it cannot start in a folder whose path has a semicolon.
        for name in (*files, OUTCOME, request.log.name):
            Path(scratch, name).symlink_to(folder / name)
        Path(scratch, IMAGE).symlink_to(image.elf)
        with launched(renode, Path(scratch), output) as child:
            _await_start(child, request)
            failure = supervise(child, request)

    totals = None
    if outcome := _read_outcome(folder):
        failure = _failure(outcome, image.manifest.target, elf)
        totals = header_totals(outcome.words)
    elif failure is None:
        failure = f"Renode ended in mid-run: {complaint(folder)} (see {OWN_OUTPUT})"
    tools = {"renode": _version(folder) or renode.version()}
    return Capture(request.log, "renode", "instructions", tools, failure, totals)


@contextlib.contextmanager
def launched(renode: Tool, scratch: Path, output: IO[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    """Renode, running the script in `scratch`."""
    command, env = [str(renode.path), *ARGUMENTS], {**renode.env, **environment(str(scratch))}
    # Its input stays open, since at the end of it Renode's console spins and takes a whole core.
    with spawn(command, stdin=subprocess.PIPE, stdout=output, cwd=scratch, env=env) as child:
        assert child.stdin
        with contextlib.suppress(BrokenPipeError):
            os.write(child.stdin.fileno(), b"quit\n")  # read only if the script fails
        yield child


def environment(scratch: str) -> dict[str, str]:
    """Keeps the user's settings out of the run, and leaves no litter if Renode is killed."""
    return {"XDG_CONFIG_HOME": scratch, "TMPDIR": scratch, "DOTNET_EnableDiagnostics": "0"}


def _await_start(child: subprocess.Popen[bytes], request: Request) -> None:
    """Renode's start-up takes seconds, which are not the image's."""
    progress.detail("starting Renode")
    deadline = time.monotonic() + START_UP_SECONDS
    while child.poll() is None and not request.log.exists() and time.monotonic() < deadline:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.05)
    if not request.log.exists():
        is_stuck = child.poll() is None
        why = f"it was not ready in {START_UP_SECONDS} s" if is_stuck else complaint(request.folder)
        raise RunError(
            f"Renode did not start the image: {why}; check the target file and `kbench doctor`",
            request.folder / OWN_OUTPUT,
        )


def _read_outcome(folder: Path) -> _Outcome | None:
    try:
        return msgspec.json.decode((folder / OUTCOME).read_bytes(), type=_Outcome)
    except (OSError, msgspec.DecodeError):
        return None


def _failure(outcome: _Outcome, target: Target, elf: Elf) -> str | None:
    if outcome.ending == "overflow":
        size = target.console.size or elf.symbol("kbench_log").size - 4
        return f"the log overflowed its {size:,} bytes; set a larger `console.size` in the target"
    if outcome.ending == "halt":
        status = outcome.words[0] if target.halt_traits.has_header else outcome.words[0] >> 1
        return f"the firmware halted with status {status:#x}" if status else None
    cause = {
        "ebreak": "the firmware trapped: ebreak",
        "abort": "the core left its memory",
        "bad log": "the firmware used a log instruction as Kelvin's simulators do not allow",
    }[outcome.ending]
    # After an instruction that the hooks handle, the pc has moved on.
    pc = outcome.pc if outcome.ending == "abort" else outcome.pc - 4
    [function] = elf.functions_at(pc)
    return f"{cause}{f' in {function}' if function else ''} (pc {pc:#010x})"


def _own_output(folder: Path) -> str:
    with (folder / OWN_OUTPUT).open(errors="replace") as stream:
        return stream.read(2**20)


def _version(folder: Path) -> str | None:
    """From the banner, since asking would cost a second start-up."""
    found = re.search(r"Renode, version (\d+\.\d+\.\d+)", _own_output(folder))
    return found[1] if found else None


def complaint(folder: Path) -> str:
    text = _own_output(folder).strip() or "it printed nothing"
    found = re.search(r"(?i)^.*(error|exception).*(\n.*){0,3}", text, re.MULTILINE)
    return printable(" ".join((found[0] if found else text.splitlines()[-1]).split())[:300])
