"""Target files, placement, and the layout of the images."""

import re
import shutil
from pathlib import Path

import pytest

import kbench
from kbench.base.errors import InputError
from kbench.builder.elf import Elf
from kbench.config.options import Options
from kbench.target.loader import load_target
from kbench.target.placement import place
from support import missing, rebuild

MIB = 2**20


def test_a_base_gives_the_keys_that_are_left_out():
    Path("mine.toml").write_text('base = "coralnpu-mini"\nstack_bytes = 1024\nconsole.size = 4096')
    mine, base = load_target("mine.toml"), load_target("coralnpu-mini")
    assert (mine.name, mine.description) == ("mine", "Based on coralnpu-mini")
    assert (mine.stack_bytes, mine.console.kind, mine.console.size) == (1024, "buffer", 4096)
    assert (mine.isa, mine.memory) == (base.isa, base.memory)


def test_a_console_of_another_kind_inherits_nothing():
    Path("mine.toml").write_text('base = "iss"\nconsole.kind = "buffer"')
    assert load_target("mine.toml").console.address is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('base = "kevin"', "`base` is 'kevin'; choose from"),
        ("base = [1]", "`base`"),
        ('runner = "qemu"', "`runner`; choose from"),
        ('runner = "command"', "`command` table"),
        ('abi = "ilp32f"', "`abi`"),
        ("console.address = 16", "`console.address`"),
        ("console.size = 4096", "`console.size`"),
        ('console = {kind = "ns16550", address = 4096}', "overlaps region ram"),
        ('command.arguments = "sim {elf}"', "`command.arguments`"),
        ('command.measure = "cycles"', "`command.arguments`"),
        ('command.arguments = ["sim"]', "`command.measure`"),
        ('command = {arguments = ["sim"], measure = "time"}', "`command.measure`; choose from"),
        ('command = {arguments = ["sim", "{hex}"], measure = "cycles"}', "{hex}; choose from"),
    ],
)
def test_a_mistake_is_named_by_its_key(text, words):
    Path("mine.toml").write_text(text if "base" in text else f'base = "kelvin"\n{text}')
    with pytest.raises(InputError, match=re.escape(words)):
        load_target("mine.toml")


@pytest.mark.parametrize(
    ("sizes", "wishes", "expected"),
    [
        ({".weights": 1000, ".arena": 1000}, {}, ("dtcm", "dtcm", "dtcm", None)),
        ({".weights": MIB // 2, ".arena": MIB - 16}, {}, ("itcm", "dtcm", "dtcm", None)),
        ({".weights": 2 * MIB, ".arena": MIB, ".log": 16}, {}, ("extmem", "dtcm", "extmem", None)),
        ({".text": MIB, ".rodata": 16}, {}, ("dtcm", "dtcm", "dtcm", "dtcm")),
        ({}, {"weights_in": "itcm", "arena_in": "extmem"}, ("itcm", "extmem", "dtcm", None)),
    ],
)
def test_each_part_goes_to_the_fastest_region_with_room(sizes, wishes, expected):
    found = place(load_target("coralnpu"), Options(**wishes), sizes)
    assert (found.weights, found.arena, found.log, found.constants) == expected


def test_a_region_that_was_asked_for_is_not_swapped_for_a_larger():
    with pytest.raises(InputError, match=r"region dtcm .* leave out --weights-in"):
        place(load_target("coralnpu"), Options(weights_in="dtcm"), {".weights": 2 * MIB})


@pytest.mark.parametrize("toolchain", [None, "riscv64-unknown-elf-"])
@pytest.mark.slow
def test_kelvin_has_upstreams_layout(dense, toolchain):
    if toolchain and not shutil.which(f"{toolchain}gcc"):
        missing("Debian's RISC-V GCC is not installed")
    image = kbench.build(dense, target="kelvin", toolchain=toolchain)
    elf, flat = Elf(image.elf), image.bin.read_bytes()
    assert elf.entry == 0
    assert (elf.symbol("_ret").address, elf.symbol("_ret").size) == (0x3FFFC0, 64)
    assert len(flat) < 65536  # the header is not in the flat image
    for word in (0x26000077, 0x08000073, 0x00100073):  # flushall, mpause, ebreak
        assert word.to_bytes(4, "little") in flat


@pytest.mark.slow
def test_corals_support_library_has_the_soft_float_abi(dense):
    image = kbench.build(dense, target="coralnpu")
    code = "static volatile float x = 3; static volatile double y; y = x; x = y; "
    rebuild(image, "model.cc", "void Op1() { ", "void Op1() { " + code)
    assert Elf(image.elf).symbol("__extendsfdf2").is_function
    assert image.elf.read_bytes()[36] & 0b110 == 0  # the float ABI in e_flags


@pytest.mark.parametrize(
    ("keys", "vlen"),
    [
        ('isa = "rv32im_zicsr_zve32x_zvl256b"', 256),
        ('isa = "rv32im_zicsr_zve32x_zvl256b"\nvlen = 128', 256),
        ('isa = "rv32im_zicsr_zve32x_zvl256b"\nvlen = 512', 512),
        ('isa = "rv32im_zicsr_zve32x_zvl32b"', 128),
    ],
)
def test_the_vector_length_is_no_less_than_the_isa_promises(keys, vlen):
    Path("soc.toml").write_text(f'base = "iss"\n{keys}')
    assert load_target("soc.toml").vlen == vlen


@pytest.mark.slow
def test_an_isa_counts_the_same_from_a_file_as_from_the_flag():
    isa = "rv32imf_zve32x_zicsr_zifencei_zbb_zvl256b"
    Path("soc.toml").write_text(f'base = "coralnpu"\nisa = "{isa}"')
    by_file = kbench.run("ad", kernels="rvv", target="soc.toml")
    by_flag = kbench.run("ad", kernels="rvv", target="coralnpu", isa=isa)
    assert by_file.cycles == by_flag.cycles < 0.6 * 114_283  # what a length of 128 takes


@pytest.mark.parametrize(
    ("keys", "core", "timing"),
    [
        ('base = "iss"', "generic", None),
        ('base = "fpga"', "kelvin", "kelvin"),
        ('base = "kelvin"\nhalt = "mpause"', "generic", None),
        ('base = "coralnpu-mini"', "coralnpu", "coralnpu"),
        ('base = "iss"\ncore = "coralnpu"', "coralnpu", "coralnpu"),
    ],
)
def test_a_target_names_its_core_or_has_it_inferred(keys, core, timing):
    Path("soc.toml").write_text(keys)
    target = load_target("soc.toml")
    assert (target.core, target.timing) == (core, timing)
