"""A kernel that uses a custom instruction: its count, and every way that a run is kept or sent."""

import pickle
import shutil
from pathlib import Path

import pytest

import kbench
from kbench.base.errors import BuildError, InputError, RunError
from kbench.config import trust
from kbench.config.options import RunOptions
from kbench.runners.catalog import RUNNERS
from kbench.sweeps import collector
from kbench.sweeps.plan import plan
from kbench.sweeps.shipment import Packer, unpack_and_execute
from kbench.sweeps.suite import make_suite
from kbench.target.encodings import encoding_of
from kbench.target.loader import load_target
from kbench.target.writer import target_file
from support import cli
from support.custom_hardware import dot_product_project, multiplier_project, set_latency

INSTRUCTION = '[[instruction]]\nsource = "cfu.cc"\n'
DEVICE = '[[device]]\nsource = "dma.cc"\nsize = 16\norigin = {}\n'


def written(text, base="iss"):
    Path("mine.toml").write_text(f'base = "{base}"\n{text}')
    return "mine.toml"


@pytest.mark.slow
def test_an_edit_to_a_models_header_reaches_every_count(dense):
    flags = multiplier_project(Path("project")) | {"profile": True}
    first = kbench.run(dense, explain=True, output="built", **flags)
    assert first.outputs == "match"
    used = [op for op in first.ops if op.explanation.custom]
    assert [op.explanation.custom["cfu.cc (opcode 0x0b)"].calls for op in used] == [
        op.macs for op in first.ops if op.macs
    ]
    assert all(op.explanation.stalls["custom_instruction"] == op.macs for op in used)
    assert {op.floor_cycles for op in first.ops} == {None}
    first.save("first.json")
    assert "cfu.cc (opcode 0x0b)" in cli("report", "first.json").stdout

    [run] = plan(make_suite([str(dense)], flags))
    old_key = collector.resolve(run).key
    set_latency(Path("project"), 12)
    second = kbench.run("built")
    assert second.cycles - first.cycles == 10 * sum(op.macs for op in used)
    assert second.setup.custom_models != first.setup.custom_models

    planned = collector.resolve(run)
    assert planned.key != old_key
    shipment = Packer().pack(run, planned.setup, planned.job)
    shutil.move("project", "elsewhere")
    shipped = unpack_and_execute(pickle.dumps(shipment.job), *shipment.parcels).result
    assert shipped.cycles == second.cycles
    assert shipped.setup.custom_models == second.setup.custom_models
    assert shipped.setup.pairing_key == planned.setup.pairing_key

    shutil.move("elsewhere", "project")
    set_latency(Path("project"), "*(volatile int*)8")
    with pytest.raises(RunError, match=r"called from .*Run.* the model cfu\.cc crashed"):
        kbench.run("built")


@pytest.mark.slow
def test_a_kernel_that_drives_a_device_gives_the_right_outputs(dense):
    result = kbench.run(dense, profile=True, explain=True, **dot_product_project(Path("project")))
    assert result.outputs == "match"
    used = [op for op in result.ops if op.macs]
    assert used and all(op.explanation.custom["dot.cc (at 0xc0000000)"].calls for op in used)


@pytest.mark.slow
def test_a_model_that_does_not_compile_costs_no_build(dense):
    Path("cfu.cc").write_text("nonsense")
    with pytest.raises(BuildError, match=r"the model cfu\.cc does not compile"):
        kbench.run(dense, target=written(INSTRUCTION))
    assert not Path("kbench-out").exists()


@pytest.mark.parametrize("runner", ["spike", "renode", "core_sim"])
def test_a_runner_that_cannot_load_a_model_says_so_first(dense, runner):
    with pytest.raises(InputError, match=r"cannot load cfu\.cc.*; use --runner cyclesim"):
        kbench.run(dense, target=written(INSTRUCTION), runner=runner)
    assert not Path("kbench-out").exists()


def test_a_missing_source_is_named(dense):
    with pytest.raises(InputError, match=r"cfu\.cc, and there is no such file"):
        kbench.run(dense, target=written(INSTRUCTION))


@pytest.mark.parametrize(
    ("base", "text", "words"),
    [
        ("iss", INSTRUCTION * 2, "two `instruction` tables have the opcode 0x0b"),
        ("iss", INSTRUCTION + "opcode = 0x33", "opcode"),
        ("iss", INSTRUCTION + "cycles = 0", "cycles"),
        ("iss", f'{INSTRUCTION * 2}opcode = 0x2b\ndefines = ["A"]', "share the model cfu.cc"),
        ("iss", DEVICE.format(0x8000_0100), "overlaps region ram"),
        ("iss", DEVICE.format(0x1000_0000), "overlaps the console"),
        ("iss", DEVICE.format(0) + DEVICE.format(12), "overlaps device dma.cc"),
        ("iss", DEVICE.format(2**32 - 4), "ends past 4 GiB"),
        ("kelvin-timed", DEVICE.format(0x8000_0000), "overlaps region ram"),
        ("kelvin-timed", DEVICE.format(0x4000_0000), "Kelvin would cache the registers"),
    ],
)
def test_mistakes_in_the_tables(base, text, words):
    with pytest.raises(InputError, match=words):
        load_target(written(text, base))


def test_a_target_with_models_can_be_written_again():
    target = load_target(written(INSTRUCTION + "defines = ['A=1']\n" + DEVICE.format(0)))
    Path("copy").mkdir()
    Path("copy/other.toml").write_bytes(target_file(target))
    assert load_target("copy/other.toml") == target


@pytest.mark.parametrize("text", [INSTRUCTION, DEVICE.format(0)])
def test_a_model_is_a_program_that_needs_trust(text):
    assert trust.can_run_programs("target", written(text))


@pytest.mark.parametrize("opcode", [0x0B, 0x2B, 0x5B, 0x7B])
def test_the_scan_for_lacking_instructions_passes_custom_ones(opcode):
    words = (funct7 << 25 | funct3 << 12 | opcode for funct7 in range(128) for funct3 in range(8))
    assert not any(map(encoding_of, words))


def test_renode_is_not_advised_for_a_target_that_it_would_refuse():
    target = load_target(written(f'isa = "rv32im_zicsr_zba"\n{INSTRUCTION}', "vexriscv"))
    with pytest.raises(InputError, match="no zba extension; leave that out"):
        RUNNERS["cyclesim"].check(target, RunOptions())
