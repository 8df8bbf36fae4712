"""The errors that kbench raises. Each message names the cause and, where there is one, the cure."""

from pathlib import Path


class KbenchError(Exception):
    """Base of every error that kbench raises on purpose. `log` is the raw log, if one was kept."""

    exit_status = 3

    def __init__(self, message: str, log: Path | None = None) -> None:
        super().__init__(f"{message} (log: {log})" if log else message)
        self.reason = message
        self.log = log


class InputError(KbenchError):
    """A model, file or option cannot be used."""

    exit_status = 2


class TooBig(InputError):
    """A model has no room in the target's memory."""


class Shortfall(KbenchError):
    """A model was measured and found wanting, so what was to follow was not done."""

    exit_status = 1


class BuildError(KbenchError):
    """The compiler or the linker failed."""


class RunError(KbenchError):
    """An image did not run to its end."""
