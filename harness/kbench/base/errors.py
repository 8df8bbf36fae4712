"""The errors that kbench raises. Each message names the cause and, where there is one, the cure."""

from pathlib import Path


class KbenchError(Exception):
    """Base of every error that kbench raises on purpose."""

    exit_status = 3


class InputError(KbenchError):
    """A model, file or option cannot be used."""

    exit_status = 2


class BuildError(KbenchError):
    """The compiler or the linker failed."""


class RunError(KbenchError):
    """An image did not run to its end. `log` is the raw log, where one was kept."""

    def __init__(self, message: str, log: Path | None = None) -> None:
        super().__init__(f"{message} (log: {log})" if log else message)
        self.log = log
