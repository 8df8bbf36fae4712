"""The cycle simulator as a runner, and `kbench sim`."""

from pathlib import Path

import pytest

import kbench
from kbench.runners import catalog
from kbench.runners.cyclesim import host
from support import assert_refused, cli, processes_mentioning, rebuild

pytestmark = pytest.mark.slow

SECOND_LAYER = "void Op1() { "


def test_coralnpu_gives_modelled_cycles_by_default():
    done = cli("run", "--profile", "soundstream", "--target", "coralnpu", "--json", "result.json")
    result = kbench.load("result.json")
    assert (result.runner, result.measure, result.outputs) == (
        "cyclesim",
        "modelled cycles",
        "match",
    )
    assert "timing model" in done.stdout
    assert max(len(line) for line in done.stdout.splitlines() if not line.startswith("Log")) <= 80
    assert kbench.run("soundstream", profile=True, target="coralnpu").ops == result.ops
    explained = kbench.run("soundstream", profile=True, target="coralnpu", explain=True)
    assert len(kbench.report(explained, format="html").encode()) < 1_000_000


def test_wait_states_cost_what_the_loads_add_up_to():
    def run(**timing):
        return kbench.run("ad", profile=True, target="coralnpu", weights_in="extmem", timing=timing)

    usual, slow = run(), run(**{"extmem.wait_states": 10})
    # Each weight is loaded once, and the unit is the bottleneck.
    assert slow.ops[0].cycles - usual.ops[0].cycles == pytest.approx(
        10 * slow.ops[0].macs, rel=0.02
    )
    assert (usual.timing["extmem.wait_states"], slow.timing["extmem.wait_states"]) == (0, 10)
    assert "extmem.wait_states=10" in " ".join(slow.notes)
    usual.save("usual.json")
    slow.save("slow.json")
    assert "extmem.wait_states" in cli("compare", "usual.json", "slow.json").stdout


def test_a_boards_image_runs_as_it_is(dense):
    image = kbench.build(dense, profile=True, target="coralnpu-fpga")
    result = kbench.run(image, runner="cyclesim")
    assert (result.measure, result.outputs) == ("modelled cycles", "match")


@pytest.mark.parametrize("kind", ["ns16550", "opentitan", "sifive", "litex"])
def test_every_kind_of_uart_prints(dense, kind):
    Path("uart.toml").write_text(
        f'base = "coralnpu"\nconsole = {{ kind = "{kind}", address = 0x4000_0000 }}'
    )
    assert kbench.run(dense, target="uart.toml").outputs == "match"


def test_it_stands_in_for_a_missing_spike(dense, monkeypatch):
    on_spike = kbench.run(dense, profile=True)
    monkeypatch.setattr(catalog, "find", lambda name: None)
    result = kbench.run(dense, profile=True)
    assert (result.runner, result.measure, result.ops) == ("cyclesim", "instructions", on_spike.ops)
    assert "stands in" in result.notes[0]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("*(volatile int*)0x300000; ", ["load access fault at address 0x00300000", "kbench::Op1"]),
        ('asm volatile(".word 0x0000202f"); ', ["illegal instruction", "kbench::Op1"]),
        ("((void (*)())0x400000)(); ", ["fetch fault at address 0x00400000", "from kbench::Op1"]),
        ('for (;;) asm volatile(""); ', ["stopped after 3 s"]),
    ],
)
def test_nothing_is_skipped_silently(dense, code, words):
    image = kbench.build(dense, target="coralnpu")
    host.program()  # so that building the simulator is no part of the timeout
    rebuild(image, "model.cc", SECOND_LAYER, SECOND_LAYER + code)
    assert_refused(cli("run", image.folder, "--timeout", 3), 3, *words, "operator 1")
    assert processes_mentioning(image.folder) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--target", "kelvin-timed", "--timing", "data_cache.bytes=3000"], "power of two"),
        (["--timing", "dispatch.lanes=2"], "for the cyclesim runner"),
        (["--runner", "cyclesim", "--timing", "dispatch.lanes=2"], "no timing model"),
        (["--target", "coralnpu", "--timing", "extmem.wait=3"], "extmem.wait_states"),
        (["--target", "coralnpu", "--timing", "dispatch.lanes=-1"], "whole number"),
        (["--target", "coralnpu", "--timing", "dispatch.lanes=0"], "must be from 1 to"),
    ],
)
def test_bad_usage(dense, arguments, words):
    assert_refused(cli("run", dense, *arguments), 2, words)


def test_sim_prints_a_symbol(shared):
    program = shared / "timing/coralnpu/cases/elf/fc_ext_O2.elf"
    sim = ("sim", program, "--target", "coralnpu-mini")
    assert cli(*sim, "--print", "result").stdout == f"54880 38483 {0x64FEEE4B} 1\n"
    assert cli(*sim, "--print", "result:1", "--timing", "extmem.wait_states=10").stdout == "95840\n"
    assert_refused(cli(*sim, "--print", "nothing"), 2, "no symbol 'nothing'")
    assert_refused(cli(*sim, "--print", "result:99999"), 2, "past the target's memory")
    assert_refused(cli("sim", program, "--target", "iss"), 2, "outside the memory")


def test_sim_runs_a_benchmark_and_refuses_what_is_no_program(dense):
    assert "kbench: end" in cli("sim", kbench.build(dense).elf, "--target", "iss").stdout
    assert_refused(cli("sim", dense, "--target", "iss"), 2, "not a whole ELF")
    assert_refused(cli("sim", "/bin/sh", "--target", "iss"), 2, "not a 32-bit RISC-V")
