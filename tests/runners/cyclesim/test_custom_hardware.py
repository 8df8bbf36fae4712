"""The user's models of custom instructions and devices, under programs in assembly."""

import json
from pathlib import Path

import pytest

import kbench
from kbench.base.errors import BuildError, RunError
from kbench.target.loader import load_target
from support.assembled import assemble
from support.custom_hardware import DEVICE, MODEL, PROGRAM, TURNS

pytestmark = pytest.mark.slow

BASES = ("iss", "kelvin-timed", "coralnpu", "vexriscv")
CALL = "_start: li a0, 6\n li a1, 7\n .insn r 0x0b, {}, {}, a0, a0, a1\n{}"
END = "la t0, answer\n sw a0, 0(t0)\n done: j done\n .data\n answer: .word 0\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "unit.cc"
    path.write_text(MODEL)
    return path


def target_with(source, base="coralnpu", cycles=1, has_device=True, more=""):
    named = f"source = {json.dumps(str(source))}\n{more}\n"
    device = f"[[device]]\n{named}origin = {DEVICE}\nsize = 16\ncycles = {cycles}\n"
    text = f'base = "{base}"\n[[instruction]]\n{named}cycles = {cycles}\n{device * has_device}'
    Path("mine.toml").write_text(text)
    return "mine.toml"


def program_for(base, source):
    target = load_target(base)
    data = next(region for region in target.memory if "data" in region.holds)
    return assemble(
        f".globl _start\n{source}", "rv32im_zicsr", target.code_region.origin, data.origin + 0x8000
    )


def answer(source, funct3=0, **keywords):
    elf = program_for("coralnpu", CALL.format(funct3, 0, END))
    target = target_with(source, has_device=False, **keywords)
    return kbench.sim(elf, target, print="answer").program.words["answer"][0]


@pytest.mark.parametrize("base", BASES)
def test_each_core_runs_both_kinds_and_counts_their_latency(model, base):
    elf = program_for(base, PROGRAM + "done: j done")
    quick, slow = (
        kbench.sim(elf, target_with(model, base, cycles), explain=True, print="results:7")
        for cycles in (1, 5)
    )
    *values, quick_span = quick.program.words["results:7"]
    total = sum(3 * turn for turn in range(1, TURNS + 1))
    assert values == [total, 0x04030201 + 1, 0xFFFFFF80, 0x80, 0xFFFF8080, 0x34]
    instruction, device = slow.explanation.custom.values()
    assert (instruction.calls, instruction.cycles) == (TURNS + 1, 5 * TURNS + 100)
    assert device.work_cycles == 2 * 300
    slow_span = slow.program.words["results:7"][-1]  # of the first loop, as mcycle saw it
    if slow.measure == "instructions":
        assert slow_span == quick_span
        assert slow.cycles == slow.program.instructions
        assert any("counts as one" in note for note in slow.notes)
        return
    assert slow_span - quick_span == 4 * TURNS
    stalls = slow.explanation.stalls
    assert stalls["custom_instruction"] == 4 * TURNS + 99
    assert stalls["device"] == device.cycles - device.calls > 200
    assert slow.explanation.busy + sum(stalls.values()) == slow.cycles
    # The core polled all through the first job, and each poll was slower.
    assert list(quick.explanation.custom.values())[1].calls > device.calls


def test_a_device_is_on_the_bus_even_if_the_target_has_no_uart(model):
    def cycles(address):
        accesses = f"_start: li t0, {address}\n" + "lw a0, 12(t0)\n sw a0, 12(t0)\n" * 8
        elf = program_for("coralnpu", f"{accesses} csrr a0, mcycle\n {END}")
        return kbench.sim(elf, target_with(model), print="answer").program.words["answer"]

    external = next(region for region in load_target("coralnpu").memory if region.name == "extmem")
    assert cycles(DEVICE) == cycles(external.origin)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (1, "crashed: it used a bad pointer"),
        (2, 'crashed: it aborted; the last line printed was ".*funct7 != 2'),
        (3, "hangs: one call did not return in 0.3 s"),
        (4, "called exit"),
        (5, "read 4 bytes at 0x70000000, outside the memory"),
        (6, "gave kbench_set_cycles -1 cycles"),
        (7, "failed: no such mode"),
        (8, "crashed: .*overflowed its stack"),
    ],
)
def test_a_model_that_goes_wrong_is_named(model, fault, words):
    elf = program_for("coralnpu", CALL.format(7, fault, END))
    with pytest.raises(RunError, match=rf"pc 0x00000008\), the model unit.cc {words}"):
        kbench.sim(elf, target_with(model), timeout=0.6 if fault == 3 else None)


def test_what_a_model_prints_stays_out_of_the_programs_text(model):
    say = "li t0, 0x10000000\n li t1, 'k'\n sb t1, 0(t0)\n"
    heard = []
    elf = program_for("iss", CALL.format(7, 9, say + END))
    result = kbench.sim(elf, target_with(model, "iss"), console=heard.append)
    assert b"".join(heard) == b"k"
    assert 'The model unit.cc printed "one", and 1 more line.' in result.notes


def test_an_opcode_with_no_model_still_traps(model):
    elf = program_for("coralnpu", "_start: nop\n .insn r 0x2b, 0, 0, a0, a0, a1")
    with pytest.raises(RunError, match=r"illegal .* no `instruction` table for the opcode 0x2b"):
        kbench.sim(elf, target_with(model))


def test_an_edit_to_any_file_of_a_model_is_seen():
    Path("inc").mkdir()
    Path("inc/step.h").write_text("#define STEP 1\n")
    Path("twice.c").write_text("int twice(int new) { return 2 * new; }\n")
    Path("cfu.c").write_text(
        '#include "software_cfu.h"\n#include "step.h"\nint twice(int);\n'
        "uint32_t software_cfu(int f3, int f7, uint32_t a, uint32_t b) "
        "{ return twice(a) + STEP + BIAS; }\n"
    )
    more = 'include = ["inc"]\nmore_sources = ["twice.c"]\ndefines = ["BIAS=100"]'
    assert answer("cfu.c", more=more) == 113
    Path("inc/step.h").write_text("#define STEP 2\n")
    assert answer("cfu.c", more=more) == 114
    Path("step.h").write_text("#define STEP 3\n")  # which hides the other
    assert answer("cfu.c", more=more) == 115


def test_a_model_may_have_c_linkage_and_use_the_standard_containers():
    Path("cfu.cc").write_text(
        "#include <cstdint>\n#include <vector>\nstd::vector<uint32_t> kept = {100};\n"
        'extern "C" uint32_t software_cfu(int, int, uint32_t a, uint32_t b) '
        "{ kept.push_back(a * b); return kept.at(0) + kept.back(); }\n"
    )
    assert answer("cfu.cc") == 142


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int broken = ;", r"does not compile for this host: .*cfu.cc:1:14: error"),
        ("int other;", "it must define `uint32_t software_cfu"),
        ('#include "lost.h"', "'lost.h' file not found; add its folder to the table's `include`"),
        ("int f(); int software_cfu(...) { return f(); }", r"symbol: f\(\); add .*`more_sources`"),
    ],
)
def test_a_model_that_does_not_build_is_named(source, words):
    Path("cfu.cc").write_text(source)
    with pytest.raises(BuildError, match=f"the model cfu.cc .*{words}"):
        answer("cfu.cc")
