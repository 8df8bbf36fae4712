"""Board targets, and what their builds leave for the user."""

import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import kbench
from kbench.base import resources
from kbench.base.errors import InputError
from kbench.builder.board_files import intel_hex, readmemh
from kbench.builder.elf import Elf
from kbench.target.loader import load_target
from kbench.target.spec import divisor
from support import missing


def own_target(base, text):
    Path("mine.toml").write_text(f'base = "{base}"\n{text}')
    return load_target("mine.toml")


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def test_setting_a_guess_confirms_it_and_no_other():
    mine = own_target("fpga", "clock_hz = 1_000_000\nrelay.console.address = 0x5000_0000")
    assert (mine.unconfirmed, mine.known_clock_hz) == (("load.preset", "relay.control"), 1_000_000)
    assert (mine.uart.kind, mine.uart.address) == ("opentitan", 0x5000_0000)
    assert load_target("coralnpu-fpga").known_clock_hz is None


@pytest.mark.parametrize(
    ("base", "text", "expected"),
    [
        ("coralnpu-fpga", "", 0),
        ("asic", "", 0),
        ("fpga", "", 48318),
        ("coralnpu-fpga", "console.clock_hz = 80_000_000", 1509),
        ("iss", "console.clock_hz = 50_000_000", 27),
        ("iss", 'console = {kind = "sifive", address = 0, clock_hz = 16_000_000}', 138),
    ],
)
def test_only_a_confirmed_clock_sets_the_divisor(base, text, expected):
    assert divisor(own_target(base, text)) == expected


@pytest.mark.parametrize(
    ("base", "text", "words"),
    [
        ("kelvin", 'runner = "serial"', "needs a UART"),
        ("kelvin", "loader.origin = 0x1000_0000", "needs a UART"),
        ("iss", "loader.origin = 0x8000_0000", "out of region ram"),
        ("iss", "loader.origin = 0x1000_0000", "overlaps region loader"),
        ("iss", "console.clock_hz = 1_000_000", "`console.baud`"),
        ("iss", "console.clock_table = 0x4000_1000", "`console.clock_table`"),
        ("coralnpu-fpga", "console.stride = 4", "`console.stride`"),
        ("coralnpu-fpga", "console.address = 0x4001_0001", "multiple of 4"),
        ("fpga", 'halt = "mpause"', '`halt = "kelvin"`'),
        ("fpga", 'relay.console = {kind = "buffer"}', "`relay.console.kind`"),
        ("fpga", 'relay.console = {kind = "litex"}', "`relay.console.address`"),
        ("fpga", "relay.control = 0x5A00_1000", "overlap"),
        ("fpga", "loader.origin = 0x1000_0000", "remove `loader`"),
        ("fpga", 'unconfirmed = ["clock"]', "'clock'"),
    ],
)
def test_a_mistake_in_a_board_is_named(base, text, words):
    with pytest.raises(InputError, match=re.escape(words)):
        own_target(base, text)


@pytest.mark.slow
def test_matchas_folder_has_the_flash_archive_and_a_relay_that_compiles_alone(dense):
    image = kbench.build(dense, target="fpga")
    with tarfile.open(image.folder / "extflash.tar") as archive:
        [member] = archive.getmembers()
        assert (member.name, member.mtime, member.uname) == ("kelvin.bin", 0, "")
        assert archive.extractfile(member).read() == image.bin.read_bytes()
    assert (image.folder / "kelvin.bin").read_bytes() == image.bin.read_bytes()
    assert Elf(image.elf).symbol("_ret").address == 0x3FFFC0
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2", "-c"]
    for source in (image.folder / "relay.c", resources.FIRMWARE / "board/relay.c"):
        subprocess.run([program("cc"), *strict, source], check=True)


@pytest.mark.slow
def test_a_uart_boards_folder_has_the_loader_and_each_region_in_every_form(dense):
    image = kbench.build(dense, target="coralnpu-fpga", weights_in="extmem")
    stems = ("loader", "benchmark", "benchmark.extmem")
    names = {f"{stem}.{form}" for stem in stems for form in ("bin", "hex", "mem")}
    assert names <= set(image.manifest.files)
    assert Elf(image.folder / "loader.elf").entry == image.manifest.target.loader.origin


@pytest.mark.slow
def test_intel_hex_reads_back_across_a_64_kib_boundary():
    contents = bytes(range(251)) * 300
    Path("a.hex").write_bytes(intel_hex(0x2000_FFF0, contents))
    subprocess.run([program("objcopy"), "-Iihex", "-Obinary", "a.hex", "a.bin"], check=True)
    assert Path("a.bin").read_bytes() == contents
    assert Path("a.hex").read_text().startswith(":020000042000DA\n:10FFF000")


def test_intel_hex_gives_the_upper_address_once_it_is_not_zero():
    assert intel_hex(0xFFF0, bytes(16) + b"\x07").decode().split() == [
        f":10FFF000{'00' * 16}01",
        ":020000040001F9",
        ":0100000007F8",
        ":00000001FF",
    ]


def test_naming_a_boards_files_does_not_import_bincopy():
    code = (
        "import sys; from kbench.builder.board_files import image_names; "
        "from kbench.target.loader import load_target; "
        "image_names(load_target('fpga')); print('bincopy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"


def test_readmemh_has_little_endian_words():
    assert readmemh(bytes([1, 2, 3, 4, 5])) == b"04030201\n00000005\n"
