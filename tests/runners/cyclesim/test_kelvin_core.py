"""What Kelvin's core does beyond its arithmetic: refusals, the log port and the hardware faults."""

import subprocess
from pathlib import Path

import pytest

from kbench.builder.toolchain import zig_environment, zig_path
from kbench.runtimes.kelvin_mnemonics import header
from support import cli

pytestmark = pytest.mark.slow

START = """
#include "mnemonics.h"
.globl _start
.type _start, @function
_start:
li a0, 0x20000
{}
mpause
.size _start, . - _start
format: .asciz "%d %x %s %s\\n"
text: .asciz "far"
"""


def simulate(code: str, *options: str) -> tuple[int, str]:
    Path("mnemonics.h").write_bytes(header())
    Path("program.S").write_text(START.format(code))
    Path("program.ld").write_text("SECTIONS { . = 0; .text : { *(.text) } }")
    flags = ("-target", "riscv32-freestanding", "-mcpu=generic_rv32+m+zbb", "-nostdlib")
    command = [zig_path(), "cc", *flags, "-Wl,-T,program.ld", "program.S", "-o", "program.elf"]
    subprocess.run(command, check=True, env=zig_environment())
    done = cli("sim", "program.elf", "--target", "kelvin-timed", *options)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("vadd.b.vv.m v1, v4, v8", "no multiple of 4"),
        (".word 0x6000003a", "wrong as .vx.m"),
        (".word 0x00003000", "undefined SIMD instruction"),
        ("vaddw.h.vv v63, v0, v1", "past v63"),
        ("li a1, 8 << 7; aconv.vxv v48, v0, a1, v8", "bad command word"),
        ("li a1, 3 << 2; adwconv.vxv v48, v0, a1, v8", "bad command word"),
        ("li a0, 0x80000000; vld.b.x v0, a0", "uncached"),
        ("li a0, 0x3ffff0; vst.b.x v0, a0", "store access fault"),
        ("la a0, format; flog a0", "does not fit its arguments"),
        ("andn a0, a0, a0", "illegal instruction"),
        ("eexit", "ebreak"),
    ],
)
def test_a_stop_names_the_function_and_the_reason(code, words):
    status, said = simulate(code)
    assert status != 0
    assert words in said
    assert "in _start" in said


def test_the_log_port_prints_each_kind_of_argument():
    status, said = simulate(
        "li a1, -7; slog a1; li a1, 255; clz a1, a1; slog a1; li a1, 0x6261; clog a1;"
        "la a1, text; klog a1; la a1, format; flog a1"
    )
    assert status == 0
    assert "-7 18 ab far" in said


@pytest.mark.parametrize(("reloaded", "hangs"), [("v8", True), ("v0", False)])
def test_reloading_weights_first_deadlocks(reloaded, hangs):
    status, said = simulate(
        "li a1, 7 << 7; li a2, 4; 1: aconv.vxv v48, v0, a1, v8; vcget v48; vst.b.x v48, a0;"
        f"vld.b.x.m {reloaded}, a0; addi a2, a2, -1; bnez a2, 1b"
    )
    assert (status != 0, "reload a data register" in said) == (hangs, hangs)


@pytest.mark.parametrize(
    ("code", "words", "warns"),
    [
        ("vld.b.x.m v4, a0; vevnodd.b.vv.m v8, v0, v4", "before they are written", True),
        (
            "vld.b.x.m v4, a0; lw a1, 0(a0); .rept 8; addi a1, a1, 1; .endr;"
            "vevnodd.b.vv.m v8, v0, v4",
            "before they are written",
            False,
        ),
        ("adwinit.v v0, v0; vmacc.w.vv v9, v9, v9; vdwconv.vxv v4, v0, x0, v8", "adwinit", True),
        ("adwinit.v v0, v0; vadd.w.vv v9, v9, v9; vdwconv.vxv v4, v0, x0, v8", "adwinit", False),
    ],
)
def test_a_hazard_warns(code, words, warns):
    status, said = simulate(code)
    assert (status, words in said) == (0, warns)
