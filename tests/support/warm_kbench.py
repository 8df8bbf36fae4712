"""Runs kbench's command line in forks of a process that has already imported it.

Imports are most of the cost of a small run, which adds up over hundreds of commands.
"""

import atexit
import functools
import gc
import importlib
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_TIMEOUT_SECONDS = 600
_NOT_IMPORTED = ("__main__", "_child")  # programs, which may act when they are imported
_SEARCH_PATH = os.environ.get("PYTHONPATH")


def can_serve():
    """Its modules are already loaded, and it takes one request at a time."""
    is_alone = threading.current_thread() is threading.main_thread()
    return is_alone and os.environ.get("PYTHONPATH") == _SEARCH_PATH


@functools.cache
def _server():
    server = subprocess.Popen(
        [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    atexit.register(server.communicate)
    return server


def run(arguments, env, stdout, stderr):
    """Gives the exit status. The last two arguments are the paths of files to write."""
    server = _server()
    request = [arguments, env, str(Path.cwd()), str(stdout), str(stderr)]
    print(json.dumps(request), file=server.stdin, flush=True)
    return int(server.stdout.readline())


def captured(arguments, env):
    """As `subprocess.run` with `capture_output` and `text`."""
    with tempfile.TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        status = run(arguments, env, stdout, stderr)
        return subprocess.CompletedProcess(
            arguments, status, stdout.read_text(), stderr.read_text()
        )


def _become_kbench(arguments, env, folder, stdout, stderr):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, (path, mode) in enumerate([(os.devnull, "r"), (stdout, "w"), (stderr, "w")]):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), number)
    signal.alarm(_TIMEOUT_SECONDS)
    sys.argv = ["kbench", *arguments]
    importlib.import_module("kbench.cli").main()


def _serve():
    for module in pkgutil.walk_packages(importlib.import_module("kbench").__path__, "kbench."):
        if not module.name.endswith(_NOT_IMPORTED):
            importlib.import_module(module.name)
    gc.freeze()  # or each fork searches, and so copies, all of this
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            _become_kbench(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
