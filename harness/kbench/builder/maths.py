"""Keeps the maths library on the float unit of a core that has one."""

from kbench.config.options import Options
from kbench.runtimes.sources import Unit
from kbench.target.spec import Target

# Whatever the user's flags make of the kernels, it needs each rounding just as it is written.
LIBRARY = Unit(
    "firmware/maths/library.cc",
    ("-O2", "-fno-builtin", "-fno-lto", "-fno-fast-math", "-ffp-contract=off"),
)


def _has_soft_library(target: Target, options: Options) -> bool:
    """zig builds its library for `ilp32` without F, and for any ABI partly in double precision.
    Other toolchains seldom have one with F for `ilp32`."""
    return target.has_floats and (options.toolchain is None or target.abi == "ilp32")


def maths_units(target: Target, options: Options) -> list[Unit]:
    return [LIBRARY] if _has_soft_library(target, options) else []


def maths_flags(target: Target, options: Options) -> list[str]:
    """With no errno to set, the builtins for fmaf and sqrtf are one instruction each."""
    return ["-fno-math-errno"] if _has_soft_library(target, options) else []
