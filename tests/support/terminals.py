"""The command line on a real pseudo-terminal."""

import contextlib
import os
import pty
import re
import subprocess
import sys
import termios


def on_terminal(*arguments, columns=80, stream="stdout"):
    """The exit status, and the lines that `stream` shows, without their colours."""
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, columns))
    env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
    command = [sys.executable, "-m", "kbench", *map(str, arguments)]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: slave}
    with subprocess.Popen(command, stdin=slave, env=env | {"TERM": "xterm"}, **streams) as process:
        os.close(slave)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(master, 65536):
                shown += chunk
    os.close(master)
    return process.returncode, re.sub(r"\x1b\[[\d;]*m", "", shown.decode()).splitlines()
