"""The process that `job.execute` starts: it reads the job in a folder, and leaves its reply."""

import logging.handlers
import pickle
import signal
import sys
from pathlib import Path

from msgspec.structs import replace

from kbench.base import progress
from kbench.base.errors import InputError, KbenchError, TooBig
from kbench.base.files import PathLike
from kbench.config.options import RUN
from kbench.config.settings import settle
from kbench.measurement.runs import run_model
from kbench.sweeps.job import JOB, REPLY, Job, Refusal, Reply, this_installation

_MAX_LOG_BYTES = 2**26


def answer(job: Job, folder: Path) -> Reply:
    if job.installation not in (None, this_installation()):
        return Reply(
            failure="the worker's kbench or its packages differ from the client's; "
            "install the same versions on both"
        )
    try:
        result = run_model(job.model, settle({**job.arguments, "output": folder / "build"}, RUN))
    except InputError as error:
        refusal: Refusal = "too big" if isinstance(error, TooBig) else "bad input"
        return Reply(failure=error.reason, log=_read(error.log), refusal=refusal)
    except KbenchError as error:
        return Reply(failure=error.reason, log=_read(error.log))
    return Reply(result, log=_read(result.log))


def _read(log: PathLike | None) -> bytes:
    """Of a log that ran away, the start."""
    if log is None or not Path(log).is_file():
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
