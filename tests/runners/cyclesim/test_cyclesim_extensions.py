"""Compressed and atomic instructions and Zmmul, with Spike as the judge."""

import random
import struct
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import kbench
from kbench.base.errors import RunError
from kbench.measurement.simulation import simulate
from kbench.runners import spike
from kbench.target.loader import load_target, with_isa
from support import assert_refused, cli
from support.assembled import assemble

pytestmark = pytest.mark.slow

EVERYTHING = "rv32imafc"
EXIT = "li t0,1; la t1,tohost; sw t0,0(t1); 9: j 9b"
HOST = (
    ".data; .balign 64; .globl tohost, fromhost; .size tohost,8; .size fromhost,8\n"
    "tohost: .dword 0; fromhost: .dword 0"
)
AMOS = ("swap", "add", "xor", "and", "or", "min", "max", "minu", "maxu")
EDGES = (0, 1, 2**31 - 1, 2**31, 2**32 - 1)
SCRATCH_WORDS = 128


def program(code, isa=EVERYTHING, words=()):
    """The signature is `words`."""
    data = "".join(f".word {word}\n" for word in words)
    signature = f".globl begin_signature, end_signature\nbegin_signature:\n{data}end_signature:"
    text = f".option norvc\n.globl _start\n_start:\n{code}\n{EXIT}"
    return assemble(f"{text}\n{HOST}\n.balign 64\n{signature}\n", isa)


def on_spike(elf, isa):
    target = with_isa(load_target("iss"), isa)
    image = SimpleNamespace(elf=elf, manifest=SimpleNamespace(target=target))
    *command, _ = spike.command(image, Path())
    options = ["+signature=signature", "+signature-granularity=4"]
    subprocess.run([*command, *options, elf], check=True, timeout=30, stdin=subprocess.DEVNULL)
    return tuple(int(word, 16) for word in Path("signature").read_text().split())


def assert_as_on_spike(cases, isa, generator):
    """Each case is code and a register that it may write. All but x30 and x31 are its to use."""
    code = ["li x30,0x2000; csrs mstatus,x30; la x31,begin_signature"]
    code += [f"li x{n},{generator.getrandbits(32)}; fmv.w.x f{n},x{n}" for n in range(30)]
    for number, (case, register) in enumerate(cases):
        store = "fsw" if register[0] == "f" else "sw"
        code.append(f"{case}; li x30,{4 * (SCRATCH_WORDS + number)}; add x30,x30,x31")
        code.append(f"{store} {register},0(x30)")
    words = [generator.getrandbits(32) for _ in range(SCRATCH_WORDS)] + [0] * len(cases)
    elf = program("\n".join(code), words=words)
    (found,) = simulate(elf, "iss", [f"begin_signature:{len(words)}"], isa=isa).outcome.dumps
    expected = on_spike(elf, isa)
    for case, got, due in zip(cases, found[SCRATCH_WORDS:], expected[SCRATCH_WORDS:], strict=True):
        assert got == due, case
    assert found == expected


def trapping_on_spike(halves, isa):
    """Those that are illegal, of some that do not jump. Loads and stores fault, near address 0."""
    handler = "csrr x30,mcause; csrw mscratch,x30; csrr x30,mepc; addi x30,x30,2; csrw mepc,x30"
    code = [
        f"la x30,8f; csrw mtvec,x30; li x30,0x2000; csrs mstatus,x30; j 7f; 8: {handler}; mret; 7:"
    ]
    for number, half in enumerate(halves):
        code.append(f"li sp,0; li x{8 + (half >> 7 & 7)},0")
        code.append(f"csrw mscratch,zero; .half {half}; csrr x30,mscratch")
        code.append(f"la x31,begin_signature+{4 * number}; sw x30,0(x31)")
    causes = on_spike(program("\n".join(code), words=[0] * len(halves)), isa)
    return {half for half, cause in zip(halves, causes, strict=True) if cause == 2}


def jumps(half):
    if half & 3 == 1:
        return half >> 13 in (1, 5, 6, 7)
    return half & 0xE07F == 0x8002 and half != 0x8002


def straight_case(half, generator):
    """With operands that make it safe, or None if it would use the test's own registers."""
    quadrant, kind, wide, narrow = half & 3, half >> 13, half >> 7 & 31, 8 + (half >> 7 & 7)
    file = "f" if kind == 3 and quadrant != 1 else "x"
    if quadrant == 0:
        return f"mv x{narrow},x31; .half {half}", f"{file}{8 + (half >> 2 & 7)}"
    if quadrant == 1 and kind == 4:
        return f"li x{narrow},{generator.getrandbits(32)}; .half {half}", f"x{narrow}"
    if wide >= 30 or (half >> 2 & 31 >= 30 and quadrant == 2):
        return None
    base = "; mv sp,x31" if quadrant == 2 and kind in (2, 3, 6, 7) else ""
    return f"li x{wide},{generator.getrandbits(32)}{base}; .half {half}", f"{file}{wide}"


def jump_cases(generator):
    """A jump that misses lands on zeros, which are illegal."""
    for bit in range(1, 11):
        gap = f".zero {2**bit}"
        for jump in ("c.j", "c.jal", "c.beqz a0,", "c.bnez a1,")[: 4 if bit < 8 else 2]:
            compressed = f".option rvc; {jump} 1f; .option norvc"
            yield f"li a0,0; li a1,1; {compressed}; {gap}; 1:", "x1"
            yield f"j 2f; 1: j 3f; {gap}; 2: {compressed.replace('1f', '1b')}; .half 0; 3:", "x1"
    yield ".option rvc; c.bnez a0,1f; c.beqz a1,1f; c.li a2,5; .option norvc; 1:", "x12"
    for jump in ("c.jr", "c.jalr"):
        for n in (1, generator.randrange(2, 30)):
            yield f"la x{n},1f; .option rvc; {jump} x{n}; .option norvc; .half 0; 1:", "x1"


@pytest.mark.parametrize("isa", ["rv32imfc", "rv32imf_zca"])
def test_compressed_instructions_do_as_on_spike(isa, tool):
    tool("spike")
    generator = random.Random(isa)
    halves = [h for h in generator.sample(range(2**16), 8000) if h & 3 != 3 and not jumps(h)]
    rare = [0, 0x0004, 0x4002, 0x6001, 0x6081, 0x6101, 0x8002]
    illegal = trapping_on_spike(halves + rare, isa)
    cases = [straight_case(half, generator) for half in halves if half not in illegal]
    assert_as_on_spike([*filter(None, cases), *jump_cases(generator)], isa, generator)

    # Each costs a process, so one stands for all that agree in the bits that tell the kind.
    kinds = {half & 0xF003: half for half in sorted(illegal)}
    elf = program(".half 0x1234, 0x5678")
    whole = elf.read_bytes()
    for half in {*kinds.values(), *rare}:
        elf.write_bytes(whole.replace(b"\x34\x12\x78\x56", struct.pack("<HH", half, 1)))
        with pytest.raises(RunError, match=r"illegal.*0x80000000"):
            simulate(elf, "iss", isa=isa)
    assert illegal >= set(rare)


def test_atomics_and_multiplies_do_as_on_spike(tool):
    tool("spike")
    generator = random.Random(0)

    def value():
        return generator.choice([generator.choice(EDGES), generator.getrandbits(32)])

    # These come first, since Spike drops a reservation every few thousand instructions.
    cases = [
        (f"mv a0,x31; addi a1,x31,4; li a2,{value()}; {code}", "x13")
        for code in (
            "sc.w a3,a2,(a0)",
            "lr.w a3,(a0)",
            "lr.w.aq a3,(a0); sc.w.rl a3,a2,(a0)",
            "lr.w a3,(a1); sc.w a3,a2,(a0)",
            "lr.w a3,(a1); sc.w a3,a2,(a0); sc.w a3,a2,(a1)",
            "lr.w a3,(a1); sc.w a3,a2,(a1); sc.w a3,a0,(a1); lw a2,0(a1); add a3,a3,a2",
            "csrr a3,misa; andi a3,a3,5",
        )
    ]
    for _ in range(600):
        rd, base, data = (f"x{generator.randrange(least, 5)}" for least in (0, 1, 0))
        operation = generator.choice(AMOS) + ".w" + generator.choice(["", ".aq", ".rl", ".aqrl"])
        prepare = f"li {data},{value()}; addi {base},x31,{4 * generator.randrange(8)}"
        cases.append((f"{prepare}; amo{operation} {rd},{data},({base})", rd))
    for operation in ("mul", "mulh", "mulhsu", "mulhu") * 20:
        cases.append((f"li a0,{value()}; li a1,{value()}; {operation} a2,a0,a1", "x12"))
    assert_as_on_spike(cases, "rv32iaf_zmmul", generator)


@pytest.mark.parametrize(
    ("isa", "code", "fault"),
    [
        ("rv32i_zmmul", "div a0,a0,a0", "illegal"),
        ("rv32i_zaamo", "lr.w a0,(a0)", "illegal"),
        ("rv32i_zalrsc", "amoadd.w a0,a0,(a0)", "illegal"),
        ("rv32ia", "la a0,_start+2; amoadd.w a0,a0,(a0)", "store access"),
        ("rv32ia", "la a0,_start+2; lr.w a0,(a0)", "load access"),
        ("rv32ia", "sc.w a0,a0,(zero)", "store access"),
        ("rv32i", ".half 1, 1", "illegal.*give its --isa"),
        ("rv32i", "la a0,_start+2; jr a0", "fetch fault"),
        ("rv32ic", ".half 0x9002", "ebreak"),
    ],
)
def test_what_stops_a_run(isa, code, fault):
    with pytest.raises(RunError, match=fault):
        simulate(program(code), "iss", isa=isa)


def test_a_compressed_image_is_explained_and_simulated(dense, tool):
    tool("spike")
    isa = "rv32imc"
    image = kbench.build(dense, isa=isa, profile=True)
    judged, explained = kbench.run(image), kbench.run(image, explain=True)
    assert explained.outputs == "match"
    assert [op.explanation.instructions for op in explained.ops] == [op.cycles for op in judged.ops]
    assert "kbench: end" in cli("sim", image.elf, "--target", "iss", "--isa", isa).stdout


def test_an_isa_that_cannot_be_simulated_is_refused(dense):
    elf = program("")
    for command in (("run", dense), ("sim", elf)):
        done = cli(*command, "--target", "coralnpu", "--isa", "rv32imac")
        assert_refused(done, 2, "Coral NPU has no a or c extension", "--target iss")
    done = cli("sim", elf, "--target", "iss", "--isa", "rv32im_zba")
    assert_refused(done, 2, "no zba extension", "another --target or --isa")


def test_sim_gives_the_programs_status():
    def report(word):
        elf = program(f"csrr a0,mvendorid; csrr a0,mip; li t0,{word}; la t1,tohost; sw t0,0(t1)")
        return cli("sim", elf, "--target", "iss", "--print", "tohost:1")

    assert report(1).returncode == 0
    assert_refused(failed := report(7), 1, "status 3")
    assert failed.stdout == "7\n"
    assert_refused(report(64), 3, "system call")
