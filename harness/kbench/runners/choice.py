"""Picks a runner. Each has `check(target)` and `run(image, request)`."""

from typing import Protocol

from kbench.builder.image import Image
from kbench.errors import InputError
from kbench.options import check_choice
from kbench.runners import renode, spike
from kbench.runners.capture import Capture, Request
from kbench.runners.command import CommandRunner
from kbench.runners.presets import PRESETS
from kbench.target.spec import Target


class Runner(Protocol):
    def check(self, target: Target) -> None:
        """Raises, before anything is built, if the target cannot be run here."""

    def run(self, image: Image, request: Request) -> Capture: ...


_RUNNERS: dict[str, Runner] = {
    "spike": spike,
    "renode": renode,
    **{name: CommandRunner(name) for name in ("command", *PRESETS)},
}


def choose_runner(
    name: str | None, target: Target, port: str | None = None, load: str | None = None
) -> Runner:
    name = name or ("serial" if port else target.runner)
    check_choice("runner", name, (*_RUNNERS, "serial"))
    runner: Runner
    if name == "serial":
        from kbench.runners.board import BoardRunner

        runner = BoardRunner(port, load)
    elif port or load:
        raise InputError(f"--port and --load are for a board, and the runner is {name}; drop them")
    else:
        runner = _RUNNERS[name]
    runner.check(target)
    return runner
