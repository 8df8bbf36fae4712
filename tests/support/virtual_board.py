"""A virtual board for tests, started by the real command."""

import contextlib
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Board:
    port: str
    process: subprocess.Popen

    def reset(self):
        """Presses the button, which boots what is in memory a moment later."""
        self.process.send_signal(signal.SIGUSR1)


@contextlib.contextmanager
def board(target, image=None, stdin=subprocess.DEVNULL):
    """`image` is a built folder, or an `Image`."""
    command = [sys.executable, "-m", "kbench", "board", "--target", str(target)]
    if image is not None:
        command += ["--image", str(getattr(image, "folder", image))]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        try:
            port = process.stdout.readline().strip()
            errors.seek(0)
            assert port, errors.read()
            yield Board(port, process)
        finally:
            process.terminate()
