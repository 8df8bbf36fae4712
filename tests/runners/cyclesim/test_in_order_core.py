"""Each mechanism of the in-order core alone, in a loop of a few instructions."""

import json
from pathlib import Path

import pytest

import kbench
from kbench.advice import search
from kbench.target.loader import load_target
from support import dense_graph, save_model
from support.assembled import assemble

pytestmark = pytest.mark.slow

TURNS = 16
# s0 points at a line whose neighbour at s1 takes the same place in the cache. s2 is the UART.
LOOPS = {
    "empty": "",
    "alu": "add a0, a0, a1; add a0, a0, a1",
    "load_use": "lw a0, 0(s0); add a0, a0, a0",
    "load_far_use": "lw a0, 0(s0); nop; nop; add a0, a0, a0",
    "shift_use": "slli a0, a0, 9; add a0, a0, a0",
    "shift_by_register": "sra a0, a1, a2",
    "multiply_use": "mul a0, a1, a1; add a0, a0, a0",
    "divide": "div a0, a1, a2",
    "forward_taken": "beq a0, a0, 2f; nop; 2:",
    "wrong_path_waits": "lw a0, 0(s0); beq a1, a1, 2f; add a0, a0, a0; 2:",
    "jump": "j 2f; nop; nop; 2:",
    "call": "la a0, 2f; jr a0; 2:",
    "stores": "sw a0, 0(s0); sw a0, 4(s0); sw a0, 8(s0); sw a0, 12(s0)",
    "reload": "sw a1, 0(s0); lw a0, 0(s0)",
    "reload_other_byte": "sb a1, 0(s0); lb a0, 1(s0)",
    "misses": "lw a0, 0(s0); lw a3, 0(s1)",
    "dirty_misses": "sw a0, 0(s0); lw a3, 0(s1)",
    "uncached": "lw a0, 4(s2)",
    "csr": "csrr a0, mscratch",
    "code_misses": "j 3f; 2: j 4f; .skip 4092; 3: j 2b; 4:",
}
# Of all the turns of each loop, as mcycle counted them on the RTL in examples/vexriscv-rtl.
ON_RTL = {
    ("vexriscv", 0): (
        50, 82, 114, 114, 98, 66, 114, 594, 98, 130, 82, 130,
        146, 162, 82, 722, 82, 114, 83, 1421,
    ),
    ("vexriscv", 6): (
        50, 82, 114, 114, 98, 66, 114, 594, 98, 130, 82, 130,
        510, 162, 121, 915, 121, 115, 83, 1799,
    ),
    ("vexriscv-imac", 0): (
        52, 84, 116, 116, 100, 68, 116, 596, 116, 133, 83, 147,
        148, 180, 84, 724, 84, 116, 85, 1413,
    ),
    ("vexriscv-imac", 6): (
        52, 84, 116, 116, 100, 68, 116, 596, 116, 133, 83, 147,
        506, 180, 123, 916, 123, 116, 85, 1803,
    ),
}  # fmt: skip


def source():
    """The loops run twice, and `spans` keeps the second counts."""
    loops = (
        f""".balign 64; li s5, 2; 9: li s4, {TURNS}; csrr s6, mcycle
        .balign 4; 1: {body}; addi s4, s4, -1; bnez s4, 1b
        csrr s7, mcycle; sub s7, s7, s6; sw s7, {4 * number}(s3); addi s5, s5, -1; bnez s5, 9b
        """
        for number, body in enumerate(LOOPS.values())
    )
    return f""".globl _start, tohost
    _start: la s0, near; la s1, near + 4096; li s2, 0xF0001800; la s3, spans; li a1, -99; li a2, 5
    {"".join(loops)}
    sw a0, shifted, t0; li a0, 1; sw a0, tohost, t0; 1: j 1b
    .data; near: .skip 8192 + 64; spans: .skip {4 * len(LOOPS)}; shifted: .word 0; tohost: .word 0
    """


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    found = {}
    for name in ("vexriscv", "vexriscv-imac"):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path_factory.mktemp(name))
            elf = assemble(source(), load_target(name).isa, 0x4000_0000, 0x4010_0000)
            found[name] = elf.resolve()
    return found


def spans(elf, target="vexriscv", **options):
    words = kbench.sim(elf, target, print=(asked := f"spans:{len(LOOPS)}"), **options).program.words
    return dict(zip(LOOPS, words[asked], strict=True))


@pytest.mark.parametrize(("target", "waits"), ON_RTL)
def test_each_loop_takes_what_it_does_on_the_rtl(programs, target, waits):
    found = spans(programs[target], target, timing={"main_ram.wait_states": waits})
    assert found == dict(zip(LOOPS, ON_RTL[target, waits], strict=True))


@pytest.mark.parametrize(
    ("change", "loop", "added"),
    [
        ("alu.use_penalty=2", "alu", 4),  # the loop's own count is one
        ("load.use_penalty=1", "load_use", -1),
        ("load.use_penalty=5", "load_use", 3),
        ("shift.use_penalty=0", "shift_use", -1),
        ("shift.bits_per_cycle=1", "shift_use", 8),
        ("shift.bits_per_cycle=2", "shift_by_register", 2),
        ("multiply.cycles=33", "multiply_use", 32),
        ("divide.cycles=10", "divide", -24),
        ("branch.prediction=none", "jump", 2),
        ("branch.prediction=dynamic", "forward_taken", -1),
        ("branch.miss_penalty=6", "call", 4),
        ("branch.taken_penalty=0", "jump", -2),
        ("data_cache.replays=0", "reload", -5),
        ("bus.next_beat=1", "misses", -14),
        ("bus.bytes=16", "misses", -24),
        ("bus.first_beat=5", "uncached", 3),
    ],
)
def test_a_parameter_adds_its_cycles_to_each_turn(programs, change, loop, added):
    before = dict(zip(LOOPS, ON_RTL["vexriscv", 0], strict=True))[loop]
    after = spans(programs["vexriscv"], timing=[change])[loop]
    assert round((after - before) / TURNS) == added


@pytest.mark.parametrize(
    ("change", "loop", "instructions"),
    [
        ("data_cache.ways=2", "misses", 2),
        ("data_cache.bytes=8192", "misses", 2),
        ("data_cache.write_policy=back", "stores", 4),
        ("instruction_cache.ways=2", "code_misses", 7),  # four jumps, three with a penalty
    ],
)
def test_a_better_cache_leaves_only_the_instructions(programs, change, loop, instructions):
    found = spans(programs["vexriscv"], timing=[change])
    assert round((found[loop] - found["empty"]) / TURNS) == instructions


def test_a_dirty_line_is_written_before_its_place_is_filled(programs):
    changes = ["data_cache.write_policy=back", "data_cache.replays=0"]
    found = spans(programs["vexriscv"], timing=changes)
    assert round((found["dirty_misses"] - found["misses"]) / TURNS) == 16  # 8 beats of 2 cycles


def test_a_serial_shifter_gives_the_same_values():
    shifts = "".join(
        f"{name} a0, a1, a2; sw a0, {4 * at}(t0);" for at, name in enumerate(("sll", "srl", "sra"))
    )
    text = f".globl _start; _start: li a1, -64; li a2, 35; la t0, out; {shifts} 1: j 1b"
    elf = assemble(f"{text}; .data; out: .skip 12", "rv32im", 0x4000_0000, 0x4010_0000)
    result = kbench.sim(elf, "vexriscv", print="out:3", timing=["shift.bits_per_cycle=1"])
    assert list(result.program.words["out:3"]) == [2**32 - 512, 2**29 - 8, 2**32 - 8]


def test_explain_names_each_wait_and_counts_the_misses(programs):
    result = kbench.sim(programs["vexriscv"], "vexriscv", explain=True)
    why, turns = result.explanation, 2 * TURNS
    assert why.busy + sum(why.stalls.values()) == result.cycles
    assert why.stalls["divider_busy"] == 33 * turns
    assert why.stalls["store_replay"] == 5 * turns
    assert {"load_use", "store_queue", "uncached", "drain", "branch"} <= why.stalls.keys()
    assert why.events["data_misses"] == 2 * turns
    assert why.stalls["data_miss"] > 16 * why.events["data_misses"]
    assert why.stalls["instruction_miss"] > 16 * 2 * turns


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("parameters.data_cache.bytes = 5000", "of target mine: data_cache.bytes must be 0, or"),
        ("parameters.branch.taken_penalty = 3", "miss_penalty must be at least"),
        ("parameters.bus.queue_entries = 9", "queue_entries must be from 0 to 8"),
        ('isa = "rv32imf_zicsr"', "has no f extension"),
    ],
)
def test_a_core_that_cannot_be_modelled_is_refused_before_a_build(keys, words):
    Path("mine.toml").write_text(f'base = "vexriscv"\n{keys}')
    with pytest.raises(kbench.InputError, match=words):
        kbench.run("kws", target="mine.toml", output="out")
    assert not list(Path().rglob("*.elf"))


def test_advice_measures_other_caches_and_buses_and_no_floor_is_passed(monkeypatch):
    from kbench.cli import cli

    monkeypatch.setattr(search.builds, "_LEVELS", ())  # to spare runs
    monkeypatch.setattr(search, "rewritten", lambda _: ())
    model = save_model([dense_graph(layers=1, width=80)], Path("dense.tflite"))
    advice = kbench.advise(model, target="vexriscv", timing={"main_ram.wait_states": 4})
    changes = {each.change: each for each in advice.hardware}
    assert {"8 KiB of data cache, not 4 KiB", "bursts on the bus"} <= changes.keys()
    assert not any("float" in change for change in changes)
    bursts = changes["bursts on the bus"]
    assert cli([*bursts.command, "--json", "r.json"], standalone_mode=False) == 0
    assert json.loads(Path("r.json").read_text())["cycles"] == bursts.cycles

    slow = {"main_ram.wait_states": 1000}
    op, *_ = kbench.run(model, target="vexriscv", profile=True, timing=slow).ops
    lines, words = (80 * 80 + 80 - 4096) / 32, 80 / 4
    assert op.floor_bound == "memory"
    assert op.floor_cycles == pytest.approx(lines * 1016 + words * 1002, abs=1)
    assert op.floor_cycles < op.cycles


@pytest.mark.parametrize("access", ["lw a0", "sh a0"])
def test_a_misaligned_access_traps_unless_the_core_allows_it(access):
    # Only the last turn is misaligned, so that the block has run before.
    loop = f"""la s0, near; li s1, 50
    1: seqz s2, s1; add s2, s2, s0; {access}, 0(s2); addi s1, s1, -1; bgez s1, 1b"""
    text = f""".globl _start, tohost
    _start: {loop}; li a0, 1; sw a0, tohost, t0; 1: j 1b
    .data; near: .skip 8; tohost: .word 0
    """
    elf = assemble(text, "rv32im", 0x4000_0000, 0x4010_0000)
    with pytest.raises(kbench.RunError, match="misaligned load or store at address 0x40100001"):
        kbench.sim(elf, "vexriscv")
    assert kbench.sim(elf, "vexriscv", timing={"load.misaligned": "allowed"}).cycles > 250


def test_the_unprivileged_counters_follow_the_machines():
    text = """.globl _start, tohost
    _start: la s0, gaps; csrr a0, minstret; rdinstret a1; sub a1, a1, a0; sw a1, 0(s0)
    .balign 32; csrr a0, mcycle; rdcycle a1; csrr a2, mcycle
    sltu a0, a0, a1; sltu a1, a1, a2; and a0, a0, a1; sw a0, 4(s0)
    li a0, 1; sw a0, tohost, t0; 1: j 1b
    .data; gaps: .skip 8; tohost: .word 0
    """
    elf = assemble(text, "rv32im_zicsr", 0x4000_0000, 0x4010_0000)
    assert tuple(kbench.sim(elf, "vexriscv", print="gaps:2").program.words["gaps:2"]) == (1, 1)
