"""Reads the manual's pages as the steps that a reader takes, and takes them."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support import ROOT, warm_kbench
from support.real_tflm import TFLM
from support.stand_ins import provide

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}

NEEDS_LIBRARY = "it needs the reader's TFLM library"
# Why a command is not run, and how to know such a command.
REASONS = {
    "it needs a board, or serves as one until it is stopped": r"--port /dev/|^kbench board\b",
    "it needs a simulator that no registry has": r"--runner (kelvin_sim|core_sim)\b",
    "it installs or tests kbench itself": (
        r"^(git clone|pip install|python3? -m venv|\. \.venv/|source \.venv/|cd kbench$)"
        r"|^make (demo|quick|test|test-oldest|lint|generated)\b"
    ),
    "it measures kbench itself, for minutes": r"^python scripts/",
    "tests/workspace runs Bazel on what kbench writes": r"(^|&& )bazel ",
    "it needs the reader's vendor kernels or compiler": r"--register |--toolchain riscv32-",
    NEEDS_LIBRARY: r"--runtime tflm\b|--tflm-lib\b|# needs your TFLM library",
}

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_NEEDS_NO_SHELL = re.compile(r"kbench [\w @%+=:,./-]*( #.*)?")
_FILE_NAME = re.compile(
    r"\b(?:[Ss]ave\b[^.:`]* as|(?P<append>[Aa]dd\b[^.:`]* to the end of)) `(?P<name>[^`]+)`[^.]*:$"
)


@dataclass(frozen=True)
class File:
    """A block that follows "Save this as `NAME`:" or "Add this to the end of `NAME`:"."""

    name: str
    text: str
    is_appended: bool


@dataclass(frozen=True)
class Command:
    line: str

    @property
    def words(self):
        return shlex.split(self.line, comments=True)

    @property
    def status(self):
        said = re.search(r"# .*\bexits with status (\d+)", self.line)
        return int(said[1]) if said else 0

    @property
    def reason_to_leave_out(self):
        reason = next((why for why, sign in REASONS.items() if re.search(sign, self.line)), None)
        return None if reason == NEEDS_LIBRARY and all(TFLM.values()) else reason


def steps_of(text):
    start = 0
    for block in _BLOCK.finditer(text):
        introduction, start = " ".join(text[start : block.start()].split()), block.end()
        if block[1] == "sh":
            yield from (Command(line) for line in block[2].splitlines() if line.strip())
        elif named := _FILE_NAME.search(introduction):
            yield File(named["name"], block[2], bool(named["append"]))


def commands_of(text):
    return [step for step in steps_of(text) if isinstance(step, Command)]


def follow(text, scratch):
    """Takes a page's steps in the working folder, and gives what its commands printed."""
    printed = []
    for step in steps_of(text):
        if isinstance(step, File):
            path = Path(step.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text((path.read_text() if step.is_appended else "") + step.text)
        elif not step.reason_to_leave_out:
            provide(step.words)
            printed.append(_type(step, scratch))
    return "".join(printed)


def _type(command, scratch):
    env = {**os.environ, "COLUMNS": "80", "PYTHON": sys.executable}
    if re.search(REASONS[NEEDS_LIBRARY], command.line):
        env |= {f"KBENCH_{key.upper()}": value for key, value in TFLM.items()}
    if "--prune" in command.words:  # other tests are using the real cache
        env["KBENCH_CACHE"] = str(scratch / "cache")
    stdout, stderr = scratch / "stdout", scratch / "stderr"
    if _NEEDS_NO_SHELL.fullmatch(command.line):
        status = warm_kbench.run(command.words[1:], env, stdout, stderr)
    else:
        status = _in_a_shell(command.line, env, stdout, stderr)
    assert status == command.status, f"{command.line}\n{stdout.read_text()}{stderr.read_text()}"
    return stdout.read_text()


def _in_a_shell(line, env, stdout, stderr):
    """Leaves this process in the folder in which the shell ended."""
    folder = stdout.with_name("folder")
    script = f"""set -eo pipefail
        exec < /dev/null > {shlex.quote(str(stdout))} 2> {shlex.quote(str(stderr))}
        trap 'pwd > {shlex.quote(str(folder))}' EXIT
        python() {{ "$PYTHON" "$@"; }}
        kbench() {{ python -m kbench "$@"; }}
        {line}"""
    status = subprocess.call(["bash", "-c", script], env=env, timeout=600)
    os.chdir(folder.read_text().rstrip("\n"))
    return status
