"""Keeps the maths library on the float unit of a core that has one."""

from kbench.config.options import Options
from kbench.runtimes.sources import Unit
from kbench.target.spec import Target

# Its error terms would be zero by algebra, whatever the user's flags make of the kernels.
LIBRARY = Unit(
    "firmware/maths/library.cc", ("-O2", "-fno-builtin", "-fno-fast-math", "-ffp-contract=off")
)


def maths_units(target: Target, options: Options) -> list[Unit]:
    """zig builds its library for `ilp32` without F, and for any ABI partly in double precision.
    Other toolchains seldom have one with F for `ilp32`."""
    is_hard_already = options.toolchain is not None and target.abi != "ilp32"
    return [LIBRARY] if target.has_floats and not is_hard_already else []
