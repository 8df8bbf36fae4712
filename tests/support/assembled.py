"""Small programs in assembly."""

import os
import subprocess
from pathlib import Path

from kbench.builder.toolchain import zig_environment, zig_path


def assemble(source, isa, text=0x8000_0000, data=0x8010_0000):
    """With line numbers, and `_start` as the entry."""
    Path("program.s").write_text(source)
    Path("program.ld").write_text(
        f"SECTIONS {{ . = {text}; .text : {{ *(.text) }} . = {data}; .data : {{ *(.data) }} }}"
    )
    environment = {**os.environ, **zig_environment()}
    for command in (
        ["clang", "--target=riscv32", f"-march={isa}", "-g", "-mno-relax", "-c", "program.s"],
        ["ld.lld", "-Tprogram.ld", "program.o", "-o", "program.elf"],
    ):
        subprocess.run([zig_path(), *command], env=environment, check=True)
    return Path("program.elf")
