"""The block loop against the plain one. LOOP_SEEDS=N tries that many seeds for each core."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from kbench.base import resources
from kbench.builder.elf import Elf
from kbench.builder.toolchain import zig_environment, zig_path
from kbench.runners.cyclesim import custom_run, timing
from kbench.runners.cyclesim.job import parameter_lines, read_outcome
from kbench.target.loader import load_target
from support import custom_hardware
from support.kelvin_programs import kelvin_program
from support.looping_programs import UART, LoopGenerator
from support.toy_cores import simulator_with_toy_cores

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("LOOP_SEEDS", "4")))
LOOPS, SETTINGS = 40, 8
CODE, DATA, FAR, REGION_BYTES = 0x8000_0000, 0x8010_0000, 0x2000_0000, 0x10_0000
LINKER_SCRIPT = """
far = {};
SECTIONS {{ . = {}; .text : {{ *(.text) }} . = {}; .data : {{ *(.data) }} }}
"""
NOP, SHORT_NOP = bytes.fromhex("13000000"), bytes.fromhex("0100")


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    return simulator_with_toy_cores(tmp_path_factory.getbasetemp())


def coralnpu_lines(chance):
    """Each parameter is the RTL's or a small one, within what the model can hold."""
    target = load_target("coralnpu")
    values = timing.defaults(target)
    header = (resources.SIM / "cores/coralnpu/parameters.h").read_text()
    share = chance.choice((0, 0.2, 1))
    for section, key, least, most in re.findall(r"X\((\w+), (\w+), (\d+), (\d+)\)", header):
        if chance.random() < share:
            value = int(least) + chance.choice((0, 1, 2, chance.randrange(9), chance.randrange(70)))
            values[f"{section}.{key}"] = min(value, int(most))
    values["fetch.row_bytes"] = row = 1 << values["fetch.row_bytes"].bit_length() - 1
    values["fetch.buffer_entries"] = max(values["fetch.buffer_entries"], row // 4)
    return parameter_lines(target, values)


def in_order_lines(chance):
    target = load_target(chance.choice(("vexriscv", "vexriscv-imac")))
    values = timing.defaults(target)
    share = chance.choice((0.2, 1))
    for key, parameter in timing.known(target).items():
        tried = {
            "bytes": (4, 8) if key == "bus.bytes" else (0, 256, 512, 4096),
            "line_bytes": (4, 16, 64),
            "ways": (1, 2, 4),
            "history_entries": (1, 16),
            **dict.fromkeys(("cycles", "first_beat", "next_beat", "bits_per_cycle"), (1, 2, 9)),
            **dict.fromkeys(("replays", "skips_upper_half", "shared"), (0, 1)),
        }.get(key.partition(".")[2], range(len(parameter.choices) or 6))
        if chance.random() < share:
            values[key] = chance.choice(tried)
    values["branch.miss_penalty"] = values["branch.taken_penalty"] + chance.randrange(5)
    return parameter_lines(target, values)


CORES = {
    "counter": lambda _: [],
    "cached": lambda chance: ["core cached", f"parameter latency.miss {chance.randint(1, 30)}"],
    "coralnpu": coralnpu_lines,
    "in-order": in_order_lines,
}


def build(source, is_compressed, code_at=CODE, data_at=DATA):
    """Leaves the files `code` and `data`, and gives the lines of the job that need no choice."""
    Path("program.s").write_text(source)
    Path("program.ld").write_text(LINKER_SCRIPT.format(FAR, code_at, data_at))
    isa = f"-march=rv32imaf{'c' * is_compressed}_zve32f_zifencei"
    for command in (
        ["clang", "--target=riscv32", isa, "-mno-relax", "-c", "program.s"],
        ["ld.lld", "-Tprogram.ld", "program.o", "-o", "program.elf"],
    ):
        subprocess.run([zig_path(), *command], env={**os.environ, **zig_environment()}, check=True)
    elf = Elf(Path("program.elf"))
    for name, address in (("code", code_at), ("data", data_at)):
        Path(name).write_bytes(dict(elf.segments())[address])
    extensions = ["m", "zbb", "zve32f", "zaamo", "zalrsc", *["zca", "zcf"] * is_compressed]
    return [
        *(f"extension {name}" for name in extensions),
        f"uart {UART} 8 {UART} {UART + 5} 96",
        f"load {code_at} code\nload {data_at} data\nentry {code_at}\ntohost {data_at}",
        f"dump {data_at} {Path('data').stat().st_size // 4}",
        *(f"function {s.address} {s.size}" for s in elf.symbols() if s.is_function),
    ]


def memory_lines(chance, is_itcm):
    def region(origin, is_on_bus, is_itcm=False):
        wait = chance.choice((0, 0, 1, 10))
        return f"region {origin} {REGION_BYTES} {is_on_bus:d} {wait} {is_itcm:d}"

    is_code_on_bus = not is_itcm and chance.random() < 0.7
    return [region(CODE, is_code_on_bus, is_itcm), region(DATA, False), region(FAR, True)]


def run(simulator, lines):
    Path("trace").write_text("")
    Path("job").write_text("\n".join(lines))
    done = subprocess.run([simulator, "job", "outcome"], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return [done.stdout, *(Path(name).read_text().splitlines() for name in ("outcome", "trace"))]


def run_alike(simulator, lines, *variants):
    expected = run(simulator, [*lines, "loop plain"])
    for variant in variants:
        assert run(simulator, [*lines, variant]) == expected, variant
    return read_outcome(Path())


def run_past_faults(simulator, lines, *variants):
    """Whatever stops the program is compared too, and is then replaced with a nop."""
    while (outcome := run_alike(simulator, lines, *variants)).stop != "tohost":
        code, at = bytearray(Path("code").read_bytes()), outcome.pc - CODE
        nop = NOP if code[at] & 3 == 3 else SHORT_NOP
        assert not code.startswith(nop, at), outcome
        code[at : at + len(nop)] = nop
        Path("code").write_bytes(code)
    return outcome


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("core", CORES)
def test_both_loops_agree_on_random_programs(simulator, core, seed):
    chance = random.Random(f"{core} {seed}")
    vlen = chance.choice((128, 128, 256))
    source = LoopGenerator(chance.getrandbits(32), vlen, True).program(LOOPS)
    program = [f"vlen {vlen}", *build(source, is_compressed=core != "coralnpu" and seed % 2)]
    functions = [line.split()[1] for line in program if line.startswith("function")]
    for setting in range(0, SETTINGS, 3 if core == "in-order" else 1):  # to spare time
        machine = memory_lines(chance, is_itcm=setting >= SETTINGS // 2)
        lines = [*CORES[core](chance), *machine, *program]
        untraced = run_past_faults(simulator, lines, "loop blocks")
        assert untraced.instructions > 2000
        bound = f"memo {chance.choice((0, 3000, 50_000))}"
        run_alike(simulator, lines, f"audit\n{bound}")
        trace = f"trace {chance.choice((CODE, chance.choice(functions)))} trace"
        assert run_alike(simulator, [*lines, trace], "audit", bound) == untraced


@pytest.mark.parametrize("seed", SEEDS)
def test_both_loops_agree_on_kelvin(simulator, seed):
    chance = random.Random(seed)
    target = load_target("kelvin-timed")
    # Its memory is all cached, which takes addresses below bit 31.
    program = build(kelvin_program(chance, LOOPS), is_compressed=False, code_at=0, data_at=1 << 20)
    for setting in range(SETTINGS // 2):
        changes = {
            "memory.latency": chance.randint(1, 30),
            "fetch.l0_bytes": 128 << chance.randrange(6),
            "fetch.l1_bytes": 128 << chance.randrange(7),
            "data_cache.bytes": 256 << chance.randrange(7),
            "data_cache.next_line": chance.randrange(2),
            "dispatch.lanes": chance.randint(1, 4),
            "latency.multiply": chance.randint(1, 5),
        }
        values = timing.with_overrides(target, changes if setting else {})
        machine = [f"region {origin} {2 * REGION_BYTES} 1 0 0" for origin in (0, FAR)]
        lines = [*parameter_lines(target, values), *machine, *program]
        untraced = run_alike(simulator, lines, "loop blocks", "audit\nmemo 50000")
        assert untraced.stop == "tohost"
        assert run_alike(simulator, [*lines, "trace 0 trace"], "audit") == untraced


@pytest.mark.parametrize("core", [*CORES, "kelvin-timed", "vexriscv"])
def test_both_loops_agree_with_custom_hardware(simulator, core, custom_target):
    chance, data = random.Random(core), 1 << 20
    halt = "li t0, 1\n sw t0, -4(s0)\n"
    program = build(custom_hardware.PROGRAM + halt, is_compressed=False, code_at=0, data_at=data)
    if core in CORES:
        core_lines = CORES[core](chance)
    else:
        core_lines = parameter_lines(load_target(core), timing.defaults(load_target(core)))
    lines = [
        *core_lines,
        f"region 0 {2 * REGION_BYTES} 1 0 0",
        *custom_run.job_lines(Path(), custom_target),
        *program,
    ]
    untraced = run_alike(simulator, lines, "loop blocks", "audit\nmemo 0")
    assert untraced.stop == "tohost"
    assert run_alike(simulator, [*lines, "trace 0 trace"], "audit") == untraced


@pytest.fixture(scope="module")
def custom_target(tmp_path_factory):
    folder = tmp_path_factory.mktemp("custom")
    (folder / "unit.cc").write_text(custom_hardware.MODEL)
    (folder / "mine.toml").write_text(
        'base = "iss"\n[[instruction]]\nsource = "unit.cc"\ncycles = 3\n'
        f'[[device]]\nsource = "unit.cc"\norigin = {custom_hardware.DEVICE}\nsize = 16'
    )
    return load_target(folder / "mine.toml")
