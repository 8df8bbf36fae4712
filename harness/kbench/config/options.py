"""Every option of a build or a run, one row each.

The command line, the Python API, sweeps, kbench.toml, the Bazel rules, the comparison of set-ups
and docs/reference/options.md are all made from these rows. `make generated` renews the last.
"""
# ruff: noqa: RUF009 (each call makes a dataclass field)

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from kbench.base import resources
from kbench.config import kernel_stack, kinds
from kbench.config.kernel_stack import Kernels
from kbench.config.kinds import REFERENCE_KERNELS, Kind

MAX_INFERENCES = 1_000_000

Place = Literal["project", "sweep", "bazel"]
_COMMANDS_ONLY: tuple[Place, ...] = ("project", "sweep", "bazel")


@dataclass(frozen=True)
class Option:
    name: str
    group: type
    default: Any
    topic: str  # its heading in --help
    kind: Kind
    metavar: str
    help: str
    shown_default: str | None = None  # where the default is not a plain value
    short: str | None = None
    not_in: tuple[Place, ...] = ()  # commands and Python take every option
    # A comparison names it where two runs differ in it, unless another fact tells of that:
    is_compared: bool = True  # always,
    covered_by: str | None = None  # or when this one differs too.

    @property
    def flag(self) -> str:
        return self.name.replace("_", "-")

    @property
    def default_text(self) -> str | None:
        return self.shown_default or (
            None if self.default in (None, False, "", (), {}) else str(self.default)
        )

    def parse(self, value: Any) -> Any:
        return self.kind.parse(self.flag, value)


def _row(default: Any, topic: str, kind: Kind, metavar: str, help: str, **traits: Any) -> Any:
    metadata = dict(default=default, topic=topic, kind=kind, metavar=metavar, help=help, **traits)
    if default == {}:
        return dataclasses.field(default_factory=dict, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


_MEASURED, _MACHINE, _RUNTIME, _MEMORY = "What is measured", "Target", "Runtime", "Memory"
_COMPILER, _RUNNER, _GATES, _OUTPUT = "Compiler", "Runner", "Gates", "Output"
_INFERENCES = kinds.whole(1, MAX_INFERENCES)


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Options:
    """What decides the image. A manifest stores them."""

    profile: bool = _row(
        False, _MEASURED, kinds.SWITCH, "", "Time each operator of one inference.",
        is_compared=False)
    iterations: int = _row(
        3, _MEASURED, _INFERENCES, "N", "How many inferences to time, without --profile.",
        is_compared=False)
    repeat: int | None = _row(
        None, _MEASURED, _INFERENCES, "N", "How many inferences to profile, with --profile.",
        shown_default="1", is_compared=False)
    warmup: int = _row(
        1, _MEASURED, kinds.whole(0, MAX_INFERENCES), "N",
        "How many inferences to run before the timed ones.", is_compared=False)
    only: str | None = _row(
        None, _MEASURED, kinds.TEXT, "OPS",
        "Measure only these operators: a number, a range such as 3-7, a type, or a list of them.")
    signature: str | None = _row(
        None, _MEASURED, kinds.TEXT, "NAME",
        "Which entry point to use, in a model that has several.",
        shown_default="the one that TFLM runs", not_in=("project",))
    input: str | None = _row(
        None, _MEASURED, kinds.VALUES, "FILE",
        "The model's input: a .npy, .npz or raw file that holds one frame or many.",
        shown_default="random", is_compared=False)
    seed: int = _row(
        0, _MEASURED, kinds.whole(0, 2**32 - 1), "N", "The seed of the random input.",
        shown_default="0", is_compared=False)
    max_events: int | None = _row(
        None, _MEASURED, kinds.whole(1, 10**8), "N",
        "How many profile rows to make room for. Raise it for a model that loops.",
        shown_default="what is needed", is_compared=False)
    checksums_only: bool = _row(
        False, _MEASURED, kinds.SWITCH, "",
        "Log only the checksums of integer outputs, which saves time on a slow simulator.",
        not_in=("bazel",), is_compared=False)

    target: str = _row(
        "iss", _MACHINE, kinds.TARGET, "T",
        "The machine: a name from `kbench targets`, or a TOML file.", is_compared=False)
    isa: str | None = _row(
        None, _MACHINE, kinds.TEXT, "ISA",
        "Replace the target's instruction set with another, such as rv32im_zve32x_zvl256b.",
        is_compared=False)

    runtime: str = _row(
        "builtin", _RUNTIME, kinds.TEXT, "NAME",
        "What calls the kernels: builtin, which is kbench's own, or tflm, which is your library.",
        shown_default="tflm if a library is set, else builtin", is_compared=False)
    kernels: Kernels = _row(
        REFERENCE_KERNELS, _RUNTIME, kinds.KERNELS, "K",
        f"The kernels: {', '.join(resources.bundled_kernel_sets())} or a folder of your own. "
        "In a list such as DIR,rvv, each operator goes to the first that supports it.",
        is_compared=False)
    tflm_lib: tuple[str, ...] = _row(
        (), _RUNTIME, kinds.FILES, "FILE", "Your build of TFLM, such as libtensorflow-microlite.a.",
        not_in=("bazel",), is_compared=False)
    tflm_include: tuple[str, ...] = _row(
        (), _RUNTIME, kinds.HEADER_TREES, "DIR",
        "The source tree of your TFLM library, or the folders that hold its headers.",
        not_in=("bazel",), is_compared=False)
    source: tuple[str, ...] = _row(
        (), _RUNTIME, kinds.FILES, "FILE...",
        "Your own source files, which are linked ahead of the TFLM library.", is_compared=False)
    register: dict[str, str] = _row(
        {}, _RUNTIME, kinds.REGISTRATIONS, "OP=FUNCTION",
        "Have TFLM use the kernel that FUNCTION returns for the operator OP.")

    arena: int | None = _row(
        None, _MEMORY, kinds.size(2**31 - 1), "BYTES", "The size of the tensor arena.",
        shown_default="what is needed")
    heap: int | None = _row(
        None, _MEMORY, kinds.size(2**30), "BYTES",
        "The size of a heap, for TFLM kernels that allocate memory.", shown_default="none")
    weights_in: str | None = _row(
        None, _MEMORY, kinds.REGIONS, "REGION",
        "The memory region for the weights, or a list of regions to spread them over.",
        shown_default="the fastest that has room", is_compared=False)
    arena_in: str | None = _row(
        None, _MEMORY, kinds.TEXT, "REGION", "The memory region for the tensor arena.",
        shown_default="the fastest that has room", is_compared=False)

    toolchain: str | None = _row(
        None, _COMPILER, kinds.TOOLCHAIN, "PREFIX", "Compile with your own GCC or Clang.",
        shown_default="zig", is_compared=False)
    opt: str = _row(
        "2", _COMPILER, kinds.LEVEL, "LEVEL", "The optimisation level: 0 to 3, s, z or g.",
        is_compared=False)
    cflags: str = _row(
        "", _COMPILER, kinds.COMPILER_FLAGS, "FLAGS", "More flags for the compiler and the linker.",
        covered_by="flags")

    # kbench sets these itself.
    prints_all: bool = False  # of each output, however large, to find where it differs
    mimics_upstream: bool = False  # its log lines and markers, for the kelvin_benchmark_* macros
    name: str | None = None  # BENCHMARK_NAME, where a Bazel rule gives it; else the model's

    @property
    def extends_tflm(self) -> bool:
        return bool(self.source or self.register)

    @property
    def kernel_folders(self) -> tuple[Path, ...]:
        return tuple(filter(None, map(kernel_stack.folder_of, kernel_stack.members(self.kernels))))

    @property
    def kernel_sets(self) -> tuple[str, ...]:
        return tuple(m for m in kernel_stack.members(self.kernels) if not kernel_stack.folder_of(m))

    @property
    def weight_regions(self) -> tuple[str, ...]:
        return () if self.weights_in is None else tuple(self.weights_in.split(","))


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """What decides the result of running an image."""

    runner: str | None = _row(
        None, _RUNNER, kinds.TEXT, "R",
        "The simulator or link that runs the image, such as spike, renode, cyclesim or serial.",
        shown_default="the target's", is_compared=False)
    timing: dict[str, str] = _row(
        {}, _RUNNER, kinds.PAIRS, "KEY=VALUE",
        "Change a parameter of the cycle simulator's timing model.", is_compared=False)
    explain: bool = _row(
        False, _RUNNER, kinds.SWITCH, "",
        "With --profile, show each operator's stalls, functions and slowest lines.",
        not_in=("project",), is_compared=False)
    tolerance: int = _row(
        0, _GATES, kinds.whole(0, 65535), "STEPS",
        "By how many quantisation steps an output may differ from the expected one.",
        shown_default="0")
    port: str | None = _row(
        None, _RUNNER, kinds.TEXT, "URL", "A board's serial device, or any pyserial URL.",
        not_in=("bazel",), is_compared=False)
    load: str | None = _row(
        None, _RUNNER, kinds.TEXT, "HOW",
        "How the image gets onto the board: serial, command or manual.",
        shown_default="the target's", not_in=("bazel",), is_compared=False)
    clock: float | None = _row(
        None, _OUTPUT, kinds.HERTZ, "HZ",
        "Show the time of an inference at this clock, such as 50MHz.", is_compared=False)


@dataclass(frozen=True, kw_only=True)
class Gates:
    """What a result is held to."""

    max_cycles: int | None = _row(
        None, _GATES, kinds.COUNT, "N",
        "Exit 1 if an inference's count is above this, such as 40M.")
    deadline: float | None = _row(
        None, _GATES, kinds.DURATION, "TIME",
        "Exit 1 if an inference at --clock takes longer than this, such as 20ms.")
    max_arena: int | None = _row(
        None, _GATES, kinds.BYTES, "BYTES",
        "Exit 1 if the arena is larger than this, such as 64KiB.")
    max_code: int | None = _row(
        None, _GATES, kinds.BYTES, "BYTES",
        "Exit 1 if the code is larger than this, such as 32KiB.")
    max_weights: int | None = _row(
        None, _GATES, kinds.BYTES, "BYTES",
        "Exit 1 if the weights are larger than this, such as 1MiB.")
    require_kernels: Kernels | None = _row(
        None, _GATES, kinds.KERNELS, "K",
        "Exit 1 if an operator falls back from the kernels K to slower ones.")
    expect_output: str | None = _row(
        None, _GATES, kinds.VALUES, "FILE",
        "Exit 1 unless the outputs match this raw, .npy or .npz file.", not_in=("project", "sweep"))
    expect: str | None = _row(
        None, _GATES, kinds.TEXT, "RESULT",
        "Compare with a simulator's result, which shows the cycles per instruction.",
        not_in=_COMMANDS_ONLY)


@dataclass(frozen=True, kw_only=True)
class Handling:
    """What changes no number."""

    timeout: float | None = _row(
        None, _RUNNER, kinds.SECONDS, "S", "Seconds before the run is stopped.",
        shown_default="a minute, and more for a larger model", not_in=("bazel",))
    label: dict[str, str] = _row(
        {}, _OUTPUT, kinds.PAIRS, "KEY=VALUE", "A note of your own, kept in the result.")
    output: str | None = _row(
        None, _OUTPUT, kinds.TEXT, "DIR", "The build folder.",
        shown_default="in kbench-out/", short="-o", not_in=_COMMANDS_ONLY)
    save: str | None = _row(
        None, _OUTPUT, kinds.TEXT, "FILE",
        "Save the operators that --only chose as a .tflite, with their input beside it.",
        not_in=_COMMANDS_ONLY)
# fmt: on


@cache
def table() -> Mapping[str, Option]:
    return {
        field.name: Option(field.name, group, **field.metadata)
        for group in (Options, RunOptions, Gates, Handling)
        for field in dataclasses.fields(group)
        if field.metadata
    }


def names_of(*groups: type) -> tuple[str, ...]:
    return tuple(name for name, row in table().items() if row.group in groups)


def names_in(place: Place) -> tuple[str, ...]:
    return tuple(name for name, row in table().items() if place not in row.not_in)


def chosen(*groups: object) -> dict[str, Any]:
    """The options of these groups that are not at their defaults."""
    values = {name: getattr(each, name) for each in groups for name in names_of(type(each))}
    return {
        name: table()[name].kind.written(value)
        for name, value in values.items()
        if value != table()[name].default
    }


# What each verb takes.
BUILD = (*names_of(Options), "output", "save")
RUN = tuple(table())
_NOT_ADVISED = ("profile", "repeat", "only", "explain", "label", *names_of(Gates))
ADVISE = tuple(name for name in names_in("sweep") if name not in _NOT_ADVISED)
PARSE = (
    "clock",
    "max_cycles",
    "deadline",
    "max_arena",
    "max_code",
    "max_weights",
    "expect",
    "tolerance",
    "label",
    "signature",
)
