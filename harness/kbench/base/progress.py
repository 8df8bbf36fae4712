"""Progress and warnings go through the `kbench` logger; the command line shows them."""

import contextlib
import logging
from collections.abc import Iterator

LOGGER = logging.getLogger("kbench")
NOTICE = logging.INFO + 5


def step(text: str) -> None:
    """A new piece of work has begun."""
    LOGGER.info(text)


def detail(text: str) -> None:
    """How far the present step has come."""
    LOGGER.debug(text)


def transferred(done: int, total: int) -> None:
    """How many of the present step's bytes have arrived; a terminal shows this as a bar."""
    if total:
        done = min(done, total)
        LOGGER.debug(f"{done >> 20} of {total >> 20} MiB", extra={"fraction": done / total})


def warn(text: str) -> None:
    LOGGER.warning(text)


def notice(text: str) -> None:
    """Something that the user should know of, though nothing is wrong."""
    LOGGER.log(NOTICE, text)


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """For work that is done a second time, and would repeat its warnings."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    LOGGER.addFilter(drop)
    try:
        yield
    finally:
        LOGGER.removeFilter(drop)
