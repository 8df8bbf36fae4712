"""`kbench doctor --port` on the virtual board, which is told less than the doctor is."""

import os
from pathlib import Path

import pytest

import kbench
from kbench.builder.elf import Elf
from kbench.runners.serial.loader import LoaderRefusal
from kbench.runners.serial.port import open_line
from kbench.runners.serial.virtual_load import load_virtual
from kbench.target.loader import load_target, with_isa
from support import assert_refused, cli, rebuild
from support.virtual_board import board

ITCM_CAUSE = "the core faults on a store to its ITCM"
IN_EXTMEM = 0x2030_0000
# One of 40 MHz, whose first word is one bit out. Then the UART is set up again.
PLANT_A_TABLE = (
    f"auto* table = (volatile unsigned*){IN_EXTMEM}; table[0] = 0x434C4B55; table[1] = 40;"
    'void (*init)(); asm("la %0, kbench_uart_init" : "=r"(init)); init();'
)

# Renode ignores mcountinhibit, so `kbench board` gets a hook that makes `csrr rd, mcycle` give 7.
_STOPS_THE_COUNTER = """
from kbench.boards.virtual import files

HOOK = b'''
cpu.InstallCustomInstruction(
    "10110000000000000010ddddd1110011",
    lambda opcode: cpu.SetRegister(int(opcode) >> 7 & 31, register_value(7)),
)
'''
fill = files.fill
files.fill = lambda name, **values: fill(name, **values) + HOOK * name.endswith(".py")
"""

_MEMORY = """
[[memory]]
name = "dtcm"
origin = 0x10_0000
size = 0x10_0000
holds = ["data"]

[[memory]]
name = "itcm"
origin = 0
size = 0x10_0000
holds = ["code", "weights"]
tightly_coupled = true

[[memory]]
name = "ddr"
origin = 0x8000_0000
size = 0x1000_0000
"""


@pytest.fixture(scope="module")
def coral(tool):
    tool("renode")
    with board("coralnpu-fpga") as running:
        yield running


@pytest.fixture(scope="module")
def matcha(tool):
    tool("renode")
    with board("fpga") as running:
        yield running


def doctor(running, target, *options):
    """The exit status, and the status and text of each step."""
    done = cli("doctor", "--target", target, "--port", running.port, *options)
    assert done.returncode in (0, 1), done.stderr
    *rows, log = done.stdout.splitlines()
    assert b"kbench-board" in Path(log.removeprefix("Log: ")).read_bytes()
    return done.returncode, {row[:19].strip(): tuple(row[19:].split(None, 1)) for row in rows}


def failures(running, base, claims="", *options):
    Path("claims.toml").write_text(f'base = "{base}"\n{claims}')
    status, steps = doctor(running, "claims.toml", *options)
    assert status == 1
    return {name: text for name, (verdict, text) in steps.items() if verdict == "FAILED"}


@pytest.mark.slow
def test_the_serial_loader_cannot_write_corals_code_and_the_default_can(coral, dense):
    run = ("run", dense, "--target", "coralnpu-fpga", "--port", coral.port)
    assert_refused(cli(*run, "--load", "serial"), 3, ITCM_CAUSE, "--load command")
    assert cli(*run).returncode == 0
    # That image was not started by the loader, which therefore no longer answers.
    done = cli("doctor", *run[2:], "--load", "serial")
    assert (done.returncode, ITCM_CAUSE in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("name", "target", "last"),
    [("coral", "coralnpu-fpga", "VLEN"), ("matcha", "fpga", "extension zifencei")],
)
@pytest.mark.slow
def test_a_sound_board_passes(request, name, target, last):
    status, steps = doctor(request.getfixturevalue(name), target)
    assert (status, list(steps)[-1]) == (0, last)
    assert steps.pop("clock") == ("untested", "mcycle counts instructions, so its rate is no clock")
    if name == "coral":
        verdict, text = steps.pop("memory itcm")
        assert (verdict, ITCM_CAUSE in text) == ("untested", True)
    assert {verdict for verdict, _ in steps.values()} == {"ok"}


@pytest.mark.parametrize(
    ("table", "megahertz"),
    [(0x4000_1000, 50), (0x4000_2000, 30), (IN_EXTMEM, 30)],
    ids=["published", "the load faults", "the magic word is wrong"],
)
@pytest.mark.slow
def test_the_uarts_rate_is_from_the_boards_clock_table_or_else_the_guess(
    coral, dense, table, megahertz
):
    Path("guess.toml").write_text(
        'base = "coralnpu-fpga"\nunconfirmed = ["console.clock_hz"]\n'
        f"console.clock_hz = 30_000_000\nconsole.clock_table = {table}"
    )
    image = kbench.build(dense, target="guess.toml")
    tell_the_rate = "*(volatile char*)(*(volatile unsigned*)0x40010010 >> 16 | 0x70000000);"
    if table == IN_EXTMEM:
        tell_the_rate = PLANT_A_TABLE + tell_the_rate
    rebuild(image, "model.cc", "void Op1() { ", "void Op1() { " + tell_the_rate)
    divisor = (115200 << 20) // (megahertz * 10**6)
    assert_refused(cli("run", image.folder, "--port", coral.port), 3, f"0x7000{divisor:04x}")


@pytest.mark.slow
def test_the_uart_is_silent_while_it_has_no_rate_and_a_hung_board_is_loaded_again(coral, dense):
    image = kbench.build(dense, target="coralnpu-fpga", output="silent")
    rebuild(image, "model.cc", "void Op1() { ", "void Op1() { *(volatile int*)0x40010010 = 3;")
    done = cli("run", image.folder, "--port", coral.port, "--timeout", 1)
    assert_refused(done, 3, "stopped after 1 s")
    assert kbench.run(dense, target="coralnpu-fpga", port=coral.port).outputs == "match"


@pytest.mark.slow
def test_an_image_for_a_larger_isa_is_refused_before_it_is_loaded(coral, dense):
    elf = Elf(kbench.build(dense, target="coralnpu-fpga").elf)
    larger = with_isa(load_target("coralnpu-fpga"), "rv32imfc_zve32x_zbb")
    with (
        open_line(coral.port, larger.uart, Path("log")) as line,
        pytest.raises(LoaderRefusal, match="is for a core without c;"),
    ):
        load_virtual(elf, larger, line)


@pytest.mark.slow
def test_a_missing_region_and_a_missing_extension_are_caught(coral):
    claims = 'isa = "rv32imf_zve32x_zicsr_zifencei_zbb_zbs"\nvlen = 256\n'
    found = failures(coral, "coralnpu-fpga", claims + _MEMORY)
    assert list(found) == ["memory ddr", "extension zbs", "VLEN"]
    assert "missing" in found["memory ddr"]
    assert "illegal instruction" in found["extension zbs"]


@pytest.mark.slow
def test_a_missing_extension_is_caught_through_the_relay(matcha):
    assert list(failures(matcha, "fpga", 'isa = "rv32im_zicsr_zifencei_zbb"')) == ["extension zbb"]


@pytest.mark.slow
def test_a_self_test_that_cannot_be_loaded_is_the_boards_failure(coral):
    claims = '[[memory]]\nname = "ram"\norigin = 0x8000_0000\nsize = 0x10_0000'
    assert "0x80000000" in failures(coral, "coralnpu-fpga", claims)["start-up"]


@pytest.mark.slow
def test_a_stuck_counter_is_caught(tool, tmp_path, monkeypatch):
    tool("renode")
    (tmp_path / "sitecustomize.py").write_text(_STOPS_THE_COUNTER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with board("coralnpu-fpga") as running:
        status, steps = doctor(running, "coralnpu-fpga")
    assert (status, steps.pop("counter")[0]) == (1, "FAILED")
    untested = [name for name, (verdict, _) in steps.items() if verdict != "ok"]
    assert untested == ["carry", "clock", "memory itcm"]
    assert "per load" not in steps["memory dtcm"][1]


@pytest.mark.slow
def test_a_port_that_is_not_there_is_a_failure_of_the_link(tmp_path):
    done = cli("doctor", "--target", "fpga", "--port", tmp_path / "gone")
    assert_refused(done, 3, "no such device")


def test_without_a_port_it_lists_the_candidates():
    done = cli("doctor", "--target", "fpga")
    assert done.returncode == 0
    assert "--load serial" in done.stdout
    assert "kbench board" in done.stdout
