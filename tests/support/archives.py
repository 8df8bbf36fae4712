"""A small library, for tests of what a build makes of one."""

import subprocess
from pathlib import Path

from kbench.builder.toolchain import zig_environment, zig_path


def zbb_archive():
    """Kelvin has the `min` of its function Least, and lacks the `andn` of Clear."""
    Path("bits.c").write_text(
        "int Least(int a, int b) { return a < b ? a : b; }\n"
        "int Clear(int a, int b) { return a & ~b; }\n"
    )
    machine = ("-target", "riscv32-freestanding", "-mcpu=generic_rv32+m+zbb")
    for words in (
        ("cc", *machine, "-O2", "-ffunction-sections", "-c", "bits.c", "-o", "bits.o"),
        ("ar", "rcs", "bits.a", "bits.o"),
    ):
        subprocess.run([zig_path(), *words], check=True, env=zig_environment())
    return str(Path("bits.a").absolute())
