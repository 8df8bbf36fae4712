"""tests/data/firmware.c, as its owner would build it."""

import os
import subprocess
from pathlib import Path

from kbench.builder.toolchain import zig_environment, zig_path

SOURCE = Path(__file__).parents[1] / "data/firmware.c"
PLANTED_LINE = 1 + next(n for n, s in enumerate(SOURCE.read_text().splitlines()) if "planted" in s)
_ORIGINS = {"iss": (0x8000_0000, 0x8010_0000), "coralnpu": (0, 0x10_0000)}


def firmware(name="app.elf", target="coralnpu", compiler="clang", opt="2", **macros):
    text, data = _ORIGINS.get(target, (0, 0x1_0000))
    Path("app.ld").write_text(
        f"SECTIONS {{ . = {text}; .text : {{ *(.text.start) *(.text*) }} . = {data}; "
        ".data : { *(.*data*) *(.*bss*) . = ALIGN(16) + 4096; stack_end = .; } }"
    )
    macros = {"TURNS": 1000, "ENDING": "while (1) {}", **macros}
    flags = [f"-O{opt}", "-g", "-march=rv32im_zicsr", "-mabi=ilp32", "-ffreestanding", SOURCE]
    flags += [f"-D{key}={value}" for key, value in macros.items()]
    commands = [["riscv64-unknown-elf-gcc", *flags, "-nostdlib", "-Tapp.ld", "-o", name]]
    if compiler == "clang":
        commands = [
            [zig_path(), "clang", "--target=riscv32", *flags, "-c", "-o", "app.o"],
            [zig_path(), "ld.lld", "-Tapp.ld", "app.o", "-o", name],
        ]
    for command in commands:
        subprocess.run(command, env={**os.environ, **zig_environment()}, check=True)
    return Path(name)
