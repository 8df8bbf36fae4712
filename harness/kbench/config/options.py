"""How a model is to be built."""

import shlex
from pathlib import Path

import msgspec

from kbench.base import progress
from kbench.base.errors import InputError

DEFAULT_ITERATIONS = 3
MAX_INFERENCES = 1_000_000

RUNTIMES = ("builtin", "tflm")
KERNELS = ("reference", "rvv")  # or a folder
_LEVELS = ("0", "1", "2", "3", "s", "z", "g")


class Options(msgspec.Struct, frozen=True, kw_only=True):
    profile: bool = False
    iterations: int = DEFAULT_ITERATIONS
    warmup: int = 1
    runtime: str = "builtin"
    kernels: str = "reference"
    arena: int | None = None
    input: str | None = None
    seed: int = 0
    weights_in: str | None = None
    arena_in: str | None = None
    max_events: int | None = None
    tflm_lib: tuple[str, ...] = ()
    tflm_include: tuple[str, ...] = ()
    toolchain: str | None = None
    opt: str = "2"
    cflags: str = ""
    only: str | None = None
    source: tuple[str, ...] = ()
    prints_all: bool = False  # of each output, however large, to find where it differs
    name: str | None = None  # BENCHMARK_NAME, where a Bazel rule gives it; else the model's

    @property
    def repeat(self) -> int:
        """`--repeat` sets `iterations`, and is the only way to do so for a profile."""
        return self.iterations

    def check(self) -> None:
        _check_range("iterations", self.iterations, 1, MAX_INFERENCES)
        _check_range("warmup", self.warmup, 0, MAX_INFERENCES)
        _check_range("seed", self.seed, 0, 2**32 - 1)
        if self.arena is not None:
            _check_range("arena", self.arena, 1, 2**31 - 1)
        check_choice("runtime", self.runtime, RUNTIMES)
        if self.kernels not in KERNELS and not Path(self.kernels).is_dir():
            raise InputError(
                f"--kernels is {self.kernels!r}; give {', '.join(KERNELS)} or a folder"
            )
        if self.runtime == "tflm" and self.kernels != "reference":
            raise InputError(
                "--kernels is for the builtin runtime, and TFLM has its own; "
                "add --runtime builtin, or give your kernels with --source"
            )
        if self.source and self.runtime != "tflm":
            raise InputError(
                "--source is for the tflm runtime; for the builtin one use --kernels DIR"
            )
        check_choice("opt", self.opt, _LEVELS)
        if self.max_events is not None:
            _check_range("max-events", self.max_events, 1, 10**8)
        try:
            shlex.split(self.cflags)
        except ValueError as error:
            raise InputError(f"--cflags has a quote that is not closed: {self.cflags}") from error
        if self.runtime == "tflm" and not (self.tflm_lib and self.tflm_include):
            raise InputError(
                "the tflm runtime needs your build of TFLM; give both --tflm-lib and "
                "--tflm-include, or set KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE"
            )


def timed_inferences(profile: bool, iterations: int | None, repeat: int | None) -> int:
    if repeat is not None:
        _check_range("repeat", repeat, 1, MAX_INFERENCES)
    if profile:
        if iterations not in (None, repeat or 1):
            progress.warn("--iterations has no effect with --profile; --repeat N profiles N times")
        return repeat or 1
    if repeat and iterations not in (None, repeat):
        raise InputError("without --profile, --repeat is the same as --iterations; give only one")
    return repeat or iterations or DEFAULT_ITERATIONS


def _check_range(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise InputError(f"--{name} is {value}; give a whole number from {low} to {high:,}")


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"--{name} is {value!r}; choose from {', '.join(choices)}")


def kernels_name(kernels: str) -> str:
    """As a result records it: a folder goes by its name, so that other machines' results agree."""
    return kernels if kernels in KERNELS else f"{Path(kernels).absolute().name}/"
