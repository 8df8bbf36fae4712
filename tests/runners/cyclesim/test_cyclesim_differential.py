"""cyclesim against real Spike. DIFFERENTIAL_SEEDS=N tries that many seeds for each VLEN."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import kbench
from kbench.builder.elf import Elf
from kbench.builder.toolchain import zig_environment, zig_path
from kbench.measurement.simulation import simulate
from kbench.runners import spike
from kbench.runners.cyclesim.job import read_outcome, write_job
from kbench.target.loader import load_target
from support.random_programs import RECORD_FIELDS, Generator, assembly, record_words

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("DIFFERENTIAL_SEEDS", "1")))
CASES = {128: 15_000, 256: 2_000, 64: 1_300, 1024: 1_300}
WITHOUT_FLOAT_VECTORS = 256
TRAPS_TRIED = 400  # each costs a process
STOPS = {2: "illegal", 5: "load-fault", 7: "store-fault"}  # by mcause
LINKER_SCRIPT = "SECTIONS { . = 0x80000000; .text : { *(.text) } .data : ALIGN(4096) { *(.data) } }"


def iss_with(isa, vlen=0):
    path = Path(f"{isa}.toml")
    lines = ["format_version = 1", 'base = "iss"', f'isa = "{isa}"', f"vlen = {vlen}" * bool(vlen)]
    path.write_text("\n".join(lines))
    return path


def build(source):
    Path("program.s").write_text(source)
    Path("program.ld").write_text(LINKER_SCRIPT)
    command = [zig_path(), "clang", "--target=riscv32", "-march=rv32imf_zve32f_zifencei"]
    environment = {**os.environ, **zig_environment()}
    subprocess.run([*command, "-mno-relax", "-c", "program.s"], env=environment, check=True)
    link = [zig_path(), "ld.lld", "-Tprogram.ld", "program.o", "-o", "program.elf"]
    subprocess.run(link, env=environment, check=True)
    return Path("program.elf")


def signature_on_spike(program, target):
    image = SimpleNamespace(elf=program, manifest=SimpleNamespace(target=target))
    *command, elf = spike.command(image, Path())
    options = ["+signature=signature", "+signature-granularity=4"]
    subprocess.run([*command, *options, elf], check=True, timeout=120, stdin=subprocess.DEVNULL)
    return np.frombuffer(bytes.fromhex(Path("signature").read_text()), ">u4")


def assert_stops_alike(program, target, cases, traps):
    """cyclesim has no trap handlers, so each case is a run of its own."""
    elf = Elf(program)
    addresses = {symbol.name: symbol.address for symbol in elf.symbols()}
    command = write_job(Path(), elf, target, {})
    job = [line for line in Path("job").read_text().splitlines() if not line.startswith("load")]
    code, origin = Path("segment0").read_bytes(), elf.entry
    differences = []
    for number, (cause, address) in list(traps.items())[:TRAPS_TRIED]:
        start, tested = addresses[f"case{number}"], addresses[f"tested{number}"]
        Path("case").write_bytes(code[start - origin : tested + 4 - origin])
        loads = [f"load {start} case", f"load {addresses['data']} data", f"entry {start}"]
        Path("job").write_text("\n".join([*job, *loads, ""]))
        subprocess.run(command, check=True, timeout=60)
        outcome = read_outcome(Path())
        is_same_address = outcome.stop == "illegal" or outcome.address == address
        if (outcome.stop, outcome.pc) != (STOPS[cause], tested) or not is_same_address:
            differences.append(f"Spike gives {STOPS[cause]} ({address:#x}) for {cases[number]}")
    assert not differences, "\n".join(differences)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("vlen", CASES)
def test_random_programs_do_as_on_spike(vlen, seed, tool):
    tool("spike")
    has_floats = vlen != WITHOUT_FLOAT_VECTORS
    isa = f"rv32imf_zicsr_zifencei_zbb_zve32{'f' if has_floats else 'x'}_zvl{vlen}b"
    target, judge = (load_target(iss_with(name, vlen)) for name in (isa, f"{isa}_zicclsm"))
    generator = Generator(seed * 2048 + vlen, vlen, has_floats)
    cases, data, size = generator.cases(CASES[vlen]), generator.data(), record_words(vlen)

    program = build(assembly(cases, data, vlen))
    records = signature_on_spike(program, judge)[: len(cases) * size].reshape(-1, size)
    has_trapped = records[:, RECORD_FIELDS.index("fcsr")] == 0xFFFF_FFFF
    traps = {int(n): tuple(map(int, records[n, :2])) for n in np.flatnonzero(has_trapped)}
    assert 0.2 < len(traps) / len(cases) < 0.5
    Path("data").write_bytes(data)
    assert_stops_alike(program, target, cases, traps)

    program = build(assembly(cases, data, vlen, left_out=traps))
    expected = signature_on_spike(program, judge)
    (found,) = simulate(program, target, [f"begin_signature:{len(expected)}"]).outcome.dumps
    for index in np.flatnonzero(expected != found)[:1]:
        number, word = divmod(index, size)
        field = RECORD_FIELDS[word] if word < len(RECORD_FIELDS) else "v[rd]"
        where = f"{field} after {cases[number]}" if number < len(cases) else "the final state"
        pytest.fail(f"{found[index]:#x} for Spike's {expected[index]:#x} in {where}")


def assert_measured_alike(model, target):
    image = kbench.build(model, target=target, profile=True)
    judged, simulated = (kbench.run(image, runner=name) for name in ("spike", "cyclesim"))
    assert (judged.outputs, simulated.outputs) == ("match", "match")
    assert judged.ops
    assert (simulated.cycles, simulated.ops) == (judged.cycles, judged.ops)


@pytest.mark.parametrize("model", ["soundstream_decoder", "kws"])  # 16x8 and int8
def test_bundled_models_count_as_on_spike(model, tool):
    tool("spike")
    assert_measured_alike(model, "iss")


def test_a_float_model_counts_as_on_spike(shared, tool):
    tool("spike")
    assert_measured_alike(shared / "field/dtln_float.tflite", iss_with("rv32imf_zicsr_zifencei"))
