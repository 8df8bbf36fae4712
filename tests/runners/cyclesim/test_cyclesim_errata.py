"""What the real Coral NPU lacks, has, and gets wrong."""

import pytest

import kbench
from kbench.base.errors import RunError
from kbench.measurement.simulation import simulate
from support import cli, errata_of, rebuild
from support.assembled import assemble

pytestmark = pytest.mark.slow

EMPTY, ONE = "vsetivli zero,0,e8,m1,ta,ma; ", "vsetivli zero,1,e8,m1,ta,ma; "


def program(code):
    """`code` is line 2, and a0 points to data."""
    start = ".globl _start; .type _start,@function; _start: li a0,0x10000"
    source = f"{start}\n{code}\n.word 0x08000073; .size _start,.-_start\n"
    return assemble(source, "rv32imf_zve32x", text=0x100, data=0x10000)


def run(code):
    return simulate(program(code), "coralnpu-mini")


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("sb a0,64(zero)", "in the ITCM"),
        ("fsw f0,64(zero)", "in the ITCM"),
        (ONE + "vse8.v v0,(zero)", "in the ITCM"),
        (ONE + "vsse8.v v0,(zero),a0", "in the ITCM"),
        ("csrr a1,vcsr", "illegal"),
        ("csrw mvendorid,a1", "illegal"),
    ],
)
def test_what_it_lacks_stops_the_run(code, fault):
    with pytest.raises(RunError, match=fault):
        run(code)


def test_its_csrs_work():
    reads = "csrr a1,mvendorid; csrr a2,mip; csrr a3,0xfd4; csrr a4,misa; csrr a6,marchid"
    x = run(f"{reads}; csrw 0x7c3,a0; csrsi 0x7c3,1; csrr a5,0x7c3").outcome.registers["x"]
    assert x[11:17] == (0x426, 0, 0x44141A10, 0x40201120, 0x10001, 0)


@pytest.mark.parametrize(
    ("code", "erratum"),
    [
        (EMPTY + "vadd.vv v1,v2,v3", "vl-zero"),
        (EMPTY + "vle8.v v1,(a0)", "vl-zero"),
        (EMPTY + "vse8.v v1,(a0)", "vl-zero"),
        (EMPTY + ONE + "vadd.vv v1,v2,v3", None),
        (ONE + "vmv.v.i v1,-3; vmv.x.s a1,v1", "unextended-sign"),
        ("vsetivli zero,1,e16,m1,ta,ma; vmv.v.i v1,-3; vmv.x.s a1,v1", "unextended-sign"),
        ("vsetivli zero,1,e32,m1,ta,ma; vmv.v.i v1,-3; vmv.x.s a1,v1", None),
        (ONE + "vmv.v.i v1,3; vmv.x.s a1,v1", None),
        ("vsetvli a1,zero,e8,m8,ta,ma; csrr a1,vl", "vl-reads-zero"),
        ("vsetvli a1,zero,e8,m4,ta,ma; csrr a1,vl", None),
        ("vl1r.v v1,(a0)", "whole-register-vill"),
        ("vs2r.v v2,(a0)", "whole-register-vill"),
        (ONE + "vl1r.v v1,(a0)", None),
    ],
)
def test_an_erratum_is_noted(code, erratum):
    done = run(code)
    assert [name for name, _ in done.outcome.errata] == ([erratum] if erratum else [])
    has_a_sentence = [erratum not in note for note in done.notes]
    assert has_a_sentence == [True] * bool(erratum)


def test_sim_warns_and_follows_the_specification():
    elf = program(ONE + "vmv.v.i v1,-3; vmv.x.s a1,v1")
    assert simulate(elf, "coralnpu-mini").outcome.registers["x"][11] == 2**32 - 3
    done = cli("sim", elf, "--target", "coralnpu-mini")
    assert done.returncode == 0
    assert "warning: On the real Coral NPU, vmv.x.s does not extend" in done.stderr
    assert "in _start (program.s:2, pc 0x0000010c)" in done.stderr


def test_run_warns_on_the_terminal_and_in_the_result(dense):
    image = kbench.build(dense, target="coralnpu")
    layer = "void Op1() { "
    rebuild(image, "model.cc", layer, f'{layer}asm volatile("{EMPTY}vadd.vv v1,v2,v3"); ')
    done = cli("run", image.folder, "--json", "result.json")
    [note] = errata_of(kbench.load("result.json"))
    assert done.returncode == 0
    assert f"warning: {note}" in done.stderr
    assert all(words in note for words in ("hangs for good", "kbench::Op1", "model.cc:"))


# test_rvv_layouts.py has the convolutional models.
@pytest.mark.parametrize("model", ["soundstream", "soundstream_decoder", "ad"])
def test_no_kernel_of_ours_meets_one(model):
    result = kbench.run(model, target="coralnpu", kernels="rvv", iterations=1)
    assert (result.outputs, errata_of(result)) == ("match", [])
