"""Picks a runner. Each has `check(target)` and `run(image, request)`."""

from typing import Protocol

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.builder.image import Image
from kbench.config.options import check_choice
from kbench.runners import spike
from kbench.runners.capture import Capture, Request
from kbench.runners.command import PRESETS, CommandRunner
from kbench.runners.cyclesim.job import obstacle
from kbench.runners.cyclesim.runner import CyclesimRunner
from kbench.runners.cyclesim.timing import Overrides
from kbench.runners.renode import runner as renode
from kbench.target.spec import Target
from kbench.tools.search import find


class Runner(Protocol):
    def check(self, target: Target) -> None:
        """Raises, before anything is built, if the target cannot be run here."""

    def run(self, image: Image, request: Request) -> Capture: ...


_RUNNERS: dict[str, Runner] = {
    "spike": spike,
    "renode": renode,
    **{name: CommandRunner(name) for name in ("command", *PRESETS)},
}


_STAND_IN = "Spike is not installed, so cyclesim stands in for it and counts instructions."


def choose_runner(
    name: str | None,
    target: Target,
    port: str | None = None,
    load: str | None = None,
    timing: Overrides = (),
    explain: bool = False,
) -> Runner:
    is_named = bool(name)
    name = name or ("serial" if port else target.runner)
    check_choice("runner", name, (*_RUNNERS, "cyclesim", "serial"))
    if explain and name == "spike" and not is_named:
        name = "cyclesim"  # it counts what Spike does
    if explain and name != "cyclesim":
        reason = obstacle(target)
        advice = (
            f", which cannot run {target.name}: {reason}" if reason else "; use --runner cyclesim"
        )
        raise InputError(f"--explain does not work on {name}. It needs the cyclesim runner{advice}")
    if timing and name != "cyclesim":
        raise InputError(f"--timing is for the cyclesim runner, not {name}; use a coralnpu target")
    runner: Runner
    if name == "serial":
        from kbench.runners.serial.runner import BoardRunner

        runner = BoardRunner(port, load)
    elif port or load:
        raise InputError(f"--port and --load are for a board, and the runner is {name}; drop them")
    elif name == "cyclesim":
        runner = CyclesimRunner(timing, explain=explain)
    elif (
        name == "spike"
        and not is_named
        and not (find("spike") or obstacle(target) or target.timing)
    ):
        progress.warn(_STAND_IN)
        runner = CyclesimRunner(notes=[_STAND_IN])
    else:
        runner = _RUNNERS[name]
    runner.check(target)
    return runner
