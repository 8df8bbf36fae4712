"""Disassembly, loops, spills, the nearest line and inlined functions."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from kbench.builder.elf import Elf
from kbench.builder.source_lines import _filled
from kbench.builder.toolchain import zig_environment, zig_path
from kbench.profile.disassembly import Code, Disassembler
from kbench.profile.inlining import inlined_functions, stacks_with_inlined
from kbench.profile.loops import innermost_loops
from kbench.profile.source_text import SourceText
from kbench.profile.spills import spills
from kbench.result.explanation import Explanation, Stack
from kbench.runtimes.kelvin_mnemonics import disassembled, encodings
from kbench.target.loader import load_target
from support import missing


@pytest.mark.parametrize(
    ("target", "word", "text"),
    [
        ("coralnpu", 0x0D0572D7, "vsetvli t0, a0, e32, m1, ta, ma"),
        ("coralnpu", 0x00B57553, "fadd.s fa0, fa0, fa1"),
        ("coralnpu", 0x0AB54533, "min a0, a0, a1"),
        ("coralnpu", 0x00112623, "sw ra, 12(sp)"),
        ("coralnpu", 0xFEB51EE3, "bne a0, a1, 0x80000ffc"),
        ("coralnpu", 0x0000000B, ".word 0x0000000b"),
        ("iss", 0xFFFFE22A, "fsw fa0, 4(sp)"),
        ("kelvin-timed", 0x0003013F, "vld.b.x.m v4, t1"),
        ("kelvin-timed", 0x00206040, "vadd.w.vv v1, v1, v2"),
        ("kelvin-timed", 0x00112623, "sw ra, 12(sp)"),
    ],
)
def test_disassembly(target, word, text):
    disassembler = Disassembler(None, load_target(target))
    assert disassembler.decode(word.to_bytes(4, "little"), 0x8000_1000).text == text


def test_every_kelvin_instruction_reads_back_as_what_assembles_to_it():
    by_name = {}
    for name, word, operands in encodings():
        by_name[name] = word, operands
    for word, operands in by_name.values():
        whole = word | sum(number << bit for number, (_, bit) in enumerate(operands, 10))
        name, *registers = disassembled(whole).replace(",", "").split()
        assert by_name[name] == (word, operands)
        files = [file for file, _ in operands]
        assert registers == [f"v{10 + n}" if f == "v" else f"a{n}" for n, f in enumerate(files)]


def program(text):
    lines = (line.replace(",", " ").split() for line in text.split(";"))
    return {pc: Code(mnemonic, tuple(rest), 1) for pc, (mnemonic, *rest) in enumerate(lines)}


@pytest.mark.parametrize(
    ("text", "loops"),
    [
        ("nop; nop; nop; bnez a0, 2; bnez a1, 1; ret", {None: [0, 5], 1: [1, 4], 2: [2, 3]}),
        ("j 2; nop; bnez a0, 1; ret", {None: [0, 3], 2: [1, 2]}),  # entered at its test
        ("beqz a0, 2; ret; nop; j 1", {None: [0, 1, 2, 3]}),  # a jump back that is no loop
        ("nop; beqz a0, 4; bnez a1, 1; ret; nop; j 2", {None: [0, 3], 1: [1, 2, 4, 5]}),
        ("nop; jr a0; j 0; j 0", {0: [0, 1, 2, 3]}),
    ],
)
def test_loops(text, loops):
    assert innermost_loops(program(text)) == loops


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("sw a0, 4(sp); flw fa0, 4(sp); lw a0, 4(s0)", {0: "store", 1: "reload"}),
        ("addi sp, sp, -32; addi s0, sp, 32; lw a0, -20(s0)", {2: "reload"}),
        ("addi sp, sp, -32; addi s0, sp, 8; lw a0, 0(s0)", {}),  # a local array
        ("add a0, sp, a0; vs2r.v v8, (a0); vl2re8.v v8, (a0)", {1: "store", 2: "reload"}),
        ("addi a0, sp, 16; lw a0, 0(a1); vl2r.v v8, (a0)", {}),
    ],
)
def test_spills(text, found):
    assert spills(program(text)) == found


def test_code_with_no_line_has_the_nearest_of_its_own_function():
    one, none, two = ("a.c", 1), ("a.c", 0), ("a.c", 2)
    rows = [(0, 4, one), (4, 12, none), (12, 16, two)]
    assert list(_filled(rows, ())) == [rows[0], (4, 8, one), (8, 12, two), rows[2]]
    assert list(_filled(rows, {12})) == [rows[0], (4, 12, one), rows[2]]
    assert list(_filled(rows, {4})) == [rows[0], (4, 12, two), rows[2]]
    assert list(_filled(rows[1:2], ())) == []


def test_an_inlined_function_is_in_the_stack_and_counts_in_its_caller():
    places = {((0, 100, 111, 200), 204): 5, ((0, 100, 121, 200), 208): 3, ((0, 100), 104): 1}
    stacks = stacks_with_inlined(places, {100: "main", 200: "f"}.get, {110: ["a"], 204: ["b", "c"]})
    assert stacks == (
        Stack(("main", "a", "f", "b", "c"), 5, inlined=(1, 3, 4)),
        Stack(("main", "f"), 3),
        Stack(("main",), 1),
    )
    assert Explanation(cycles=9, instructions=9, stacks=stacks).functions == {"f": 8, "main": 1}


SOURCE = """\
static inline int inner(int x, int y) { return x / y; }
static inline int outer(int x, int y) { return inner(x, y) * x; }
int unused(int x, int y) { return outer(y, x) + outer(x, y); }
int _start(int x, int y) { return outer(x, y) + 1; }
"""


@pytest.mark.slow
@pytest.mark.parametrize(("version", "address"), [(4, 0x100), (5, 0x100), (5, 0)])
@pytest.mark.parametrize("compiler", ["clang", "riscv64-unknown-elf-gcc"])
def test_what_each_compiler_says_of_an_instruction(compiler, version, address):
    command = [zig_path(), "clang", "--target=riscv32"] if compiler == "clang" else [compiler]
    if not shutil.which(command[0]):
        missing(f"{compiler} is not installed")
    source = Path("a.c")
    source.write_text(SOURCE)
    flags = f"-march=rv32imc -mabi=ilp32 -O2 -gdwarf-{version} -ffunction-sections -c a.c"
    link = f"ld.lld --gc-sections --image-base=0 -Ttext={address:x} a.o"
    for step in ([*command, *flags.split()], [zig_path(), *link.split()]):
        subprocess.run(step, env={**os.environ, **zig_environment()}, check=True)
    elf = Elf(Path("a.out"))
    pc, disassembler = elf.entry, Disassembler(elf, load_target("iss"))
    assert disassembler.at(pc).mnemonic == "div"
    assert inlined_functions(elf, [pc]) == {pc: ["outer", "inner"]}
    assert (line := elf.source_lines([pc])[pc]) == ("a.c", 1)
    assert SourceText(elf, [pc]).at(pc, line) == SOURCE.splitlines()[0]
    os.utime(source, (0, elf.path.stat().st_mtime + 1))
    assert SourceText(elf, [pc]).at(pc, line) == ""
