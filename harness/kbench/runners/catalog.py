"""The runners, and the choice among them.

Each has a module with `check(target, options)`, which raises before anything is built if the
target cannot be run here, and `run(image, request)`, which gives a `Capture`.
"""

import importlib
from dataclasses import dataclass, replace
from typing import get_args

from kbench.base.digests import digest_of_file, digest_of_values
from kbench.base.errors import InputError
from kbench.builder.image import Image
from kbench.config.kinds import check_choice
from kbench.config.options import RunOptions
from kbench.config.settings import Settings
from kbench.result.setup import HASH_DIGITS
from kbench.runners.capture import Capture, Request
from kbench.runners.cyclesim.custom_run import identities
from kbench.runners.cyclesim.job import obstacle, way_round
from kbench.runners.cyclesim.timing import TIMED_TARGETS
from kbench.target.spec import Preset, Target
from kbench.tools.search import find


@dataclass(frozen=True, kw_only=True)
class Runner:
    name: str
    module: str  # loaded on first use
    title: str  # as a sentence begins with it
    takes: tuple[str, ...] = ()  # the options that are its own
    tool: str | None = None  # the program that `kbench install` supplies for it
    is_compiled_here: bool = False  # by zig, on first use
    is_repeatable: bool = False  # whether the set-up alone decides what it counts
    is_board: bool = False  # whether it counts a real clock, and loading an image is slow
    lacks_simd: bool = False  # whether it is known not to execute Kelvin's SIMD
    watches_stack: bool = False  # whether it stops when the stack pointer leaves the stack
    loads_models: bool = False  # whether it runs the user's models of custom hardware
    may_have_custom_hardware: bool = False  # the real thing, which needs no model
    stand_in: str | None = None  # a runner that counts the same

    def check(self, target: Target, options: RunOptions) -> None:
        if (units := target.custom_units) and not (
            self.loads_models or self.may_have_custom_hardware
        ):
            raise InputError(
                f"{self.title} cannot load {units[0].name}, the model of the target's custom "
                f"{units[0].key}; use --runner cyclesim"
            )
        module = importlib.import_module(f"kbench.runners.{self.module}")
        module.check(target, replace(options, runner=self.name))

    def custom_models(self, target: Target) -> dict[str, str]:
        """The hash of each that it would load now."""
        return identities(target) if self.loads_models else {}

    def lacks_simd_of(self, target: Target) -> bool:
        """Whether the target's core has a SIMD unit of its own that this cannot execute."""
        return self.lacks_simd and bool(target.core_traits.simd_bytes)

    def check_simd(self, user: str) -> None:
        """`user` is what has Kelvin's SIMD instructions."""
        if self.lacks_simd:
            raise InputError(
                f"{user} uses Kelvin's SIMD, which {self.title} cannot execute; "
                "use --target kelvin-timed, or --runner cyclesim"
            )

    def run(self, image: Image, request: Request) -> Capture:
        if image.manifest.uses_simd:
            self.check_simd("this image")
        module = importlib.import_module(f"kbench.runners.{self.module}")
        options = replace(request.options, runner=self.name)
        capture: Capture = module.run(image, replace(request, options=options))
        return capture


RUNNERS = {
    runner.name: runner
    for runner in (
        Runner(
            name="spike",
            module="spike",
            title="Spike",
            tool="spike",
            is_repeatable=True,
            lacks_simd=True,
            stand_in="cyclesim",
        ),
        Runner(
            name="renode",
            module="renode.runner",
            title="Renode",
            tool="renode",
            is_repeatable=True,
            lacks_simd=True,
        ),
        Runner(
            name="command", module="command", title="The command", may_have_custom_hardware=True
        ),
        *(Runner(name=name, module="command", title=f"The {name}") for name in get_args(Preset)),
        Runner(
            name="cyclesim",
            module="cyclesim.runner",
            title="cyclesim",
            takes=("timing", "explain"),
            is_compiled_here=True,
            watches_stack=True,
            loads_models=True,
            is_repeatable=True,
        ),
        Runner(
            name="serial",
            module="serial.runner",
            title="The board",
            takes=("port", "load"),
            is_board=True,
            may_have_custom_hardware=True,
        ),
    )
}


@dataclass(frozen=True)
class Choice:
    runner: Runner
    settings: Settings  # without the project's defaults for other runners
    notes: tuple[str, ...] = ()


def choose_runner(target: Target, settings: Settings) -> Choice:
    options = settings.run
    # What the call says comes before what the project says.
    sources = ({k: v for k, v in vars(options).items() if k in settings.given}, vars(options))
    named = next(
        filter(None, (s.get("runner") or (s.get("port") and "serial") for s in sources)), None
    )
    check_choice("runner", named or target.runner, RUNNERS)
    runner = RUNNERS[named or target.runner]
    notes: tuple[str, ...] = ()
    if (stand_in := runner.stand_in) and not named:
        if options.explain or target.custom_units:
            runner = RUNNERS[stand_in]
        elif not (find(str(runner.tool)) or obstacle(target) or target.timing):
            notes = (
                f"{runner.title} is not installed, so {stand_in} stands in for it and "
                "counts instructions.",
            )
            runner = RUNNERS[stand_in]
    foreign = {name for other in RUNNERS.values() for name in other.takes} - set(runner.takes)
    settings = settings.without_inherited(foreign)
    if named != options.runner:
        settings = settings.without_inherited(["runner"])
    _refuse(runner, target, {name for name in foreign if getattr(settings.run, name)})
    return Choice(runner, settings, notes)


def _refuse(runner: Runner, target: Target, foreign: set[str]) -> None:
    name = runner.name
    if "explain" in foreign:
        reason = obstacle(target)
        advice = (
            f", which cannot run {target.name}: {reason}" if reason else "; use --runner cyclesim"
        )
        advice += f"; {cure}" if (cure := way_round(target)) else ""
        raise InputError(f"--explain does not work on {name}. It needs the cyclesim runner{advice}")
    if "timing" in foreign:
        is_timed = target.timing and not obstacle(target)
        cure = "--runner cyclesim" if is_timed else TIMED_TARGETS
        raise InputError(f"--timing is for the cyclesim runner, not {name}; use {cure}")
    if foreign:
        raise InputError(f"--port and --load are for a board, and the runner is {name}; drop them")


def tool_identity(name: str | None) -> dict[str, str]:
    """Tells one installation of a tool from another, without starting it."""
    if not (name and (tool := find(name))):
        return {}
    with tool.path.open("rb") as program:
        is_launcher = program.read(2) == b"#!"  # which stays the same from version to version
    version = tool.known_version or (tool.path.stat().st_mtime_ns if is_launcher else None)
    return {f"{name} program": digest_of_values(version, digest_of_file(tool.path))[:HASH_DIGITS]}
