"""Loaders differ in whether they write a segment at its `p_paddr` or at its `p_vaddr`."""

import struct
from pathlib import Path

import pytest

import kbench
from kbench.builder.elf import Elf
from kbench.runners.serial.load_methods import choose_method
from kbench.target.loader import load_target
from support import assert_refused, cli, rebuild

_NEEDS_ITS_DATA = "static volatile int seven = 7; if (seven != 7) __builtin_trap(); "
_SEGMENT_BYTES, _VADDR, _PADDR = 32, 8, 12


def go_by_virtual_addresses(path):
    """Makes a loader that reads `p_paddr` write where one that reads `p_vaddr` would."""
    elf = bytearray(path.read_bytes())
    [table], [count] = struct.unpack_from("<I", elf, 28), struct.unpack_from("<H", elf, 44)
    for at in range(table, table + count * _SEGMENT_BYTES, _SEGMENT_BYTES):
        elf[at + _PADDR : at + _PADDR + 4] = elf[at + _VADDR : at + _VADDR + 4]
    path.write_bytes(elf)


@pytest.mark.parametrize(
    ("target", "options"),
    [("coralnpu", {"weights_in": "itcm"}), ("coralnpu-mini", {})],
)
@pytest.mark.slow
def test_an_image_runs_alike_by_either_address(dense, target, options):
    image = kbench.build(dense, target=target, output="out", **options)
    rebuild(image, "model.cc", "void Op1() { ", "void Op1() { " + _NEEDS_ITS_DATA)
    physical = kbench.run("out")
    assert Elf(image.elf).segments() != Elf(image.elf).segments(by="p_vaddr")
    go_by_virtual_addresses(image.elf)
    virtual = kbench.run("out")
    assert Elf(image.elf).segments() == Elf(image.elf).segments(by="p_vaddr")
    assert (physical.outputs, virtual.outputs) == ("match", "match")
    assert physical.cycles == virtual.cycles


def test_corals_default_is_its_own_tool_and_not_the_serial_loader():
    assert choose_method(load_target("coralnpu-fpga"), None) == "command"


@pytest.mark.slow
def test_a_real_coral_board_needs_the_tools_serial_number(dense):
    done = cli("run", dense, "--target", "coralnpu-fpga", "--port", "loop://")
    assert_refused(done, 2, "`load.values.serial`")
    assert not Path("kbench-out").exists()  # so it was told before the build
