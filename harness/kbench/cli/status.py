"""Shows progress on stderr: a spinner or a bar on a terminal, plain lines elsewhere."""

import contextlib
import logging
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kbench.base.progress import LOGGER, NOTICE
from kbench.base.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_REPEAT_SECONDS = 10
_BAR_WIDTH = 20


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._spinner: Progress | None = None
        self._step = ""
        self._said: set[str] = set()
        self._next_line = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        text = printable(record.getMessage())
        if record.levelno >= NOTICE:
            self.stop()
            kind = "note" if record.levelno == NOTICE else "warning"
            if text not in self._said:  # each run of a sweep would say the same
                print(f"{kind}: {text}", file=sys.stderr)
            self._said.add(text)
            return
        is_step = record.levelno == logging.INFO
        self._step = text if is_step else self._step
        line = self._step if is_step else f"{self._step}: {text}"
        if sys.stderr.isatty():
            self._spin(line, getattr(record, "fraction", None))
        elif is_step or time.monotonic() >= self._next_line:
            print(line, file=sys.stderr, flush=True)
            self._next_line = time.monotonic() + _REPEAT_SECONDS

    def _spin(self, line: str, fraction: float | None) -> None:
        if self._spinner is None:
            from rich import progress
            from rich.console import Console

            self._spinner = progress.Progress(
                progress.SpinnerColumn("line"),
                progress.TimeElapsedColumn(),
                progress.TextColumn("{task.fields[bar]}{task.description}", markup=False),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._spinner.add_task(line, total=None, bar="")
            self._spinner.start()
        bar = "" if fraction is None else f"[{'#' * round(fraction * _BAR_WIDTH):{_BAR_WIDTH}}] "
        self._spinner.update(self._spinner.task_ids[0], description=line, bar=bar)

    def stop(self) -> None:
        if self._spinner:
            self._spinner.stop()
            self._spinner = None


_HANDLER = _Handler()


@contextlib.contextmanager
def show_progress() -> Iterator[None]:
    LOGGER.setLevel(logging.DEBUG)
    LOGGER.addHandler(_HANDLER)
    try:
        yield
    finally:
        end_progress()
        LOGGER.removeHandler(_HANDLER)


def end_progress() -> None:
    """Clears the spinner, before anything is printed."""
    _HANDLER.stop()
