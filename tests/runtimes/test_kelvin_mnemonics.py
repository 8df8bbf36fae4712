"""The macros give the words that ran on the RTL, with the bundled Clang and with a stock GCC."""

import csv
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from kbench.builder.toolchain import zig_environment, zig_path
from kbench.runtimes.kelvin_mnemonics import header
from support import missing

pytestmark = pytest.mark.slow

GCC = "riscv64-unknown-elf-gcc"


@pytest.mark.parametrize("source", ["words.c", "words.S"])
@pytest.mark.parametrize("compiler", ["zig", GCC])
def test_each_instruction_assembles_to_its_word(shared, compiler, source):
    rows = list(csv.DictReader((shared / "timing/kelvin/vectors.csv").read_text().splitlines()))
    due = {row["instruction"]: int(row["word"], 16) for row in rows}
    Path("mnemonics.h").write_bytes(header())
    statements = "".join(f'__asm__ volatile("{line}");\n' for line in due)
    body = f"void f(void) {{\n{statements}}}" if source == "words.c" else "\n".join(due)
    Path(source).write_text(f'#include "mnemonics.h"\n{body}\n')
    if compiler == GCC and not shutil.which(GCC):
        missing("there is no RISC-V GCC")
    command = [GCC, "-march=rv32im", "-mabi=ilp32"]
    if compiler == "zig":
        command = [zig_path(), "cc", "-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m"]
    env = {**os.environ, **zig_environment()}
    subprocess.run(
        [*command, "-O2", "-fomit-frame-pointer", "-c", source, "-o", "words.o"],
        check=True,
        env=env,
    )
    with Path("words.o").open("rb") as stream:
        code = b"".join(
            s.data() for s in ELFFile(stream).iter_sections() if s.name.startswith(".text")
        )
    assert dict(zip(due, struct.unpack_from(f"<{len(due)}I", code), strict=True)) == due
