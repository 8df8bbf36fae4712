"""The process that `job.execute` starts: it reads the job in a folder, and leaves its reply."""

import logging.handlers
import pickle
import re
import signal
import sys
from pathlib import Path

from msgspec.structs import replace

from kbench.api.run import run
from kbench.base import progress
from kbench.base.errors import KbenchError
from kbench.sweeps import key
from kbench.sweeps.job import JOB, REPLY, Job, Reply

_MAX_LOG_BYTES = 2**26


def answer(job: Job, folder: Path) -> Reply:
    tools = key.installation(), key.simulators(job.runner)
    if job.installation not in (None, key.installation()):
        return Reply(
            failure="the worker's kbench or its packages differ from the client's; "
            "install the same versions on both"
        )
    try:
        result = run(job.model, output=folder / "build", **job.arguments)
    except KbenchError as error:
        named = re.fullmatch(r"(.*) \(log: (.*)\)", str(error), re.DOTALL)
        return Reply(failure=named[1], log=_read(named[2])) if named else Reply(failure=str(error))
    return Reply(result, log=_read(str(result.log)), tools=tools)


def _read(log: str) -> bytes:
    """Of a log that ran away, the start."""
    if not Path(log).is_file():
        return b""
    with Path(log).open("rb") as stream:
        return stream.read(_MAX_LOG_BYTES)


def main(folder: Path) -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # to end its children
    heard = logging.handlers.BufferingHandler(sys.maxsize)
    progress.LOGGER.addHandler(heard)
    reply = answer(pickle.loads((folder / JOB).read_bytes()), folder)
    warnings = tuple(record.getMessage() for record in heard.buffer)
    (folder / REPLY).write_bytes(pickle.dumps(replace(reply, warnings=warnings)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
