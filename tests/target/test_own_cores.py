"""Cores and UARTs that differ from the bundled ones in the ways that real ones do."""

import os
import subprocess
from pathlib import Path

import pytest

import kbench
from kbench.base import resources
from kbench.base.errors import InputError, RunError
from kbench.boards.selftest.counter import judge_counter
from kbench.builder.toolchain import zig_environment, zig_path
from kbench.target.loader import load_target
from support import ROOT, assert_refused, cli, rebuild
from support.virtual_board import board

START = "firmware/platform/start.S"
SETS_MTVEC = "csrw mtvec, t0"

# Ibex keeps bits 31:8 of mtvec and forces vectored mode, which Renode's cores do not do.
_ROUNDS_MTVEC = """
from kbench.boards.virtual import files

HOOK = b'''
def swap_mtvec(opcode):
    old, destination = cpu.MTVEC, int(opcode) >> 7 & 31
    new = long(cpu.GetRegister(int(opcode) >> 15 & 31).RawValue)
    cpu.MTVEC = register_value(new & 0xFFFFFF00 | 1)
    if destination:
        cpu.SetRegister(destination, old)

cpu.InstallCustomInstruction("001100000101sssss001ddddd1110011", swap_mtvec)
'''
fill = files.fill
files.fill = lambda name, **values: fill(name, **values) + HOOK * name.endswith(".py")
"""
# Ibex starts 0x80 bytes past an aligned address.
_IBEX = """
base = "iss"
runner = "serial"
loader.origin = 0x8020_0000
memory = [{name = "ram", origin = 0x8000_0080, size = 0x1_0000}]
"""


def target_file(text):
    Path("mine.toml").write_text(text)
    return "mine.toml"


@pytest.mark.slow
def test_a_trap_is_reported_wherever_a_core_enters_the_vector(dense):
    image = kbench.build(dense, output="out")
    rebuild(image, "model.cc", "void Op1() { ", "void Op1() { *(volatile int*)0x300000;")
    # The lowest address to which Ibex can round, and the highest entry of its table.
    for step in (-252, 252 + 4 * 31):  # the edits add up
        rebuild(image, START, SETS_MTVEC, f"addi t0, t0, {step}; {SETS_MTVEC}")
        with pytest.raises(RunError, match="load access fault at address 0x00300000"):
            kbench.run(image, timeout=20)


@pytest.mark.slow
def test_the_self_test_and_the_loader_catch_traps_on_a_core_that_rounds_mtvec(
    tool, tmp_path, monkeypatch
):
    tool("renode")
    (tmp_path / "sitecustomize.py").write_text(_ROUNDS_MTVEC)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    Path("claims.toml").write_text(f'{_IBEX}isa = "rv32im_zicsr_zifencei_zbb"')
    Path("absent.toml").write_text(_IBEX.replace("0x8000_0080", "0x9000_0000"))
    with board(target_file(_IBEX)) as running:
        absent, claims = (
            cli("doctor", "--target", name, "--port", running.port).stdout.splitlines()
            for name in ("absent.toml", "claims.toml")
        )
    [refusal] = (line for line in absent if "FAILED" in line)
    assert "0x90000000" in refusal
    [failure] = (line for line in claims if "FAILED" in line)
    assert failure.startswith("extension zbb") and "illegal instruction" in failure


@pytest.mark.slow
def test_the_key_starts_a_counter_that_is_inhibited_after_reset(dense):
    def inhibited(target):
        """Spike and Renode ignore mcountinhibit, so mscratch plays its part."""
        image = kbench.build(dense, target=target)
        stopped = "csrr t0, mscratch; beqz t0, 9f; li a0, 0; li a1, 0; ret; 9:"
        source = image.folder / START
        source.write_text(source.read_text().replace("\nReadCycles:", f"\nReadCycles: {stopped}"))
        rebuild(image, START, SETS_MTVEC, f"{SETS_MTVEC}; csrwi mscratch, 1")
        return image

    with pytest.raises(RunError, match="clear_mcountinhibit") as stuck:
        kbench.run(inhibited("iss"))
    assert_refused(cli("parse", stuck.value.log), 2, "clear_mcountinhibit")
    image = inhibited(target_file('base = "iss"\nclear_mcountinhibit = true'))
    clears = "csrw mcountinhibit, zero"
    rebuild(image, "firmware/platform/start_counter.S", clears, f"{clears}; csrw mscratch, zero")
    assert all(kbench.run(image).iterations)


def test_the_doctor_names_the_key_for_an_inhibited_counter():
    assert "`clear_mcountinhibit = true`" in judge_counter(0, 0, 1, 0).text


@pytest.mark.parametrize("base", ["coralnpu", "kelvin"])
def test_the_key_is_refused_for_a_core_that_lacks_the_register(base):
    with pytest.raises(InputError, match="has no mcountinhibit"):
        load_target(target_file(f'base = "{base}"\nclear_mcountinhibit = true'))


def test_sifives_uart_cannot_receive_with_a_divisor_below_16():
    def load(clock_hz, more=""):
        console = f'kind = "sifive", address = 0x1000, baud = 100, clock_hz = {clock_hz}{more}'
        return load_target(target_file(f'base = "iss"\nconsole = {{{console}}}'))

    load(1700)
    load(1000, ", two_way = false")
    with pytest.raises(InputError, match="cannot make"):
        load(1000)


@pytest.mark.parametrize("kind", ["ns16550", "sifive", "litex"])
@pytest.mark.slow
def test_a_driver_loses_no_byte_on_a_slow_uart_that_boot_code_has_used(kind):
    command = [zig_path(), "cc", "-xc++", "-std=c++17", "-fno-exceptions", "-fno-rtti", "-O1"]
    command += [f"-I{resources.FIRMWARE}", f"-DUART_{kind}", f'-DDRIVER="platform/uart_{kind}.cc"']
    command += [ROOT / "tests/data/strict_uarts.cc", "-o", "strict"]
    subprocess.run(command, env={**os.environ, **zig_environment()}, check=True)
    done = subprocess.run(["./strict"], capture_output=True, text=True, timeout=60)
    assert done.stdout == "boot: a line that is longer than any FIFO"
