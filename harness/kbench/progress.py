"""Progress and warnings go through the `kbench` logger; the command line shows them."""

import logging

LOGGER = logging.getLogger("kbench")


def step(text: str) -> None:
    """A new piece of work has begun."""
    LOGGER.info(text)


def detail(text: str) -> None:
    """How far the present step has come."""
    LOGGER.debug(text)


def warn(text: str) -> None:
    LOGGER.warning(text)
