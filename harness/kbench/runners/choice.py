"""Picks a runner. Each has `check(target)` and `run(image, request)`."""

from typing import Protocol

from kbench.builder.image import Image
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


def choose_runner(name: str | None, target: Target) -> Runner:
    check_choice("runner", name or target.runner, tuple(_RUNNERS))
    runner = _RUNNERS[name or target.runner]
    runner.check(target)
    return runner
