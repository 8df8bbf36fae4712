"""A library is judged by the instructions in the image, and simulators run what the core has."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import kbench
from kbench.builder.elf import Elf
from kbench.builder.instruction_check import refuse_lacked_instructions
from kbench.builder.toolchain import find_toolchain, zig_environment, zig_path
from kbench.measurement.fresh_build import make_image
from kbench.measurement.sources import render
from kbench.runtimes.builtin.starter import new_kernels
from kbench.target.encodings import ENCODINGS, encoding_of
from kbench.target.loader import load_target, with_isa
from support import plan_of
from support.archives import zbb_archive
from support.assembled import assemble

pytestmark = pytest.mark.slow

EVERYTHING = "m+f+d+zfh+zba+zbb+zbc+zbs+zicond+zve32f+zfbfmin+zvfbfwma"
# An instruction for each row of the table, by the extension that the specification puts it in.
EXAMPLES = {
    None: "sub a0,a1,a2; srai a0,a1,3; slli a0,a1,31; xori a0,a1,0x600; lh a0,0(a1); fence.i",
    "m": "mul a0,a1,a2; mulhu a0,a1,a2; div a0,a1,a2; remu a0,a1,a2",
    "zba": "sh1add a0,a1,a2; sh2add a0,a1,a2; sh3add a0,a1,a2",
    "zbb": "clz a0,a1; ctz a0,a1; cpop a0,a1; min a0,a1,a2; minu a0,a1,a2; max a0,a1,a2;"
    "maxu a0,a1,a2; sext.b a0,a1; sext.h a0,a1; zext.h a0,a1; orc.b a0,a1; rev8 a0,a1;"
    "andn a0,a1,a2; orn a0,a1,a2; xnor a0,a1,a2; rol a0,a1,a2; ror a0,a1,a2; rori a0,a1,31",
    "zbc": "clmul a0,a1,a2; clmulh a0,a1,a2; clmulr a0,a1,a2",
    "zbs": "bclr a0,a1,a2; bext a0,a1,a2; binv a0,a1,a2; bset a0,a1,a2; bclri a0,a1,7;"
    "bexti a0,a1,7; binvi a0,a1,7; bseti a0,a1,7",
    "zicond": "czero.eqz a0,a1,a2; czero.nez a0,a1,a2",
    "f": "flw f1,4(a0); fsw f1,4(a0); fadd.s f1,f2,f3; fmadd.s f1,f2,f3,f4; fmv.x.w a0,f1",
    "d": "fld f1,8(a0); fsd f1,8(a0); fcvt.s.d f1,f2; fcvt.d.s f1,f2; fnmsub.d f1,f2,f3,f4",
    "zfh": "fadd.h f1,f2,f3; fmsub.h f1,f2,f3,f4",
    "zfhmin": "flh f1,2(a0); fsh f1,2(a0); fmv.x.h a0,f1; fmv.h.x f1,a0; fcvt.s.h f1,f2;"
    "fcvt.h.s f1,f2; fcvt.d.h f1,f2; fcvt.h.d f1,f2",
    "zfbfmin": "fcvt.bf16.s f1,f2; fcvt.s.bf16 f1,f2",
    "zve32x": "vsetvli a0,a1,e8; vle8.v v1,(a0); vse16.v v1,(a0); vlse32.v v1,(a0),a1;"
    "vwmacc.vx v2,a0,v4; vadd.vi v1,v2,3",
    "zve32f": "vfadd.vv v1,v2,v3; vfmacc.vf v1,f1,v2; vfcvt.f.x.v v1,v2",
    "zvfbfmin": "vfncvtbf16.f.f.w v1,v2; vfwcvtbf16.f.f.v v2,v4",
    "zvfbfwma": "vfwmaccbf16.vv v2,v4,v5; vfwmaccbf16.vf v2,f1,v5",
}


def linked(features=EVERYTHING, **functions):
    text = "".join(
        f".globl {name}; .type {name},@function; {name}: {code}; .size {name},.-{name}\n"
        for name, code in {"_start": "", **functions}.items()
    )
    Path("program.s").write_text(text)
    flags = ("-target", "riscv32-freestanding", f"-mcpu=generic_rv32+{features}", "-nostdlib")
    command = [zig_path(), "cc", *flags, "-Wl,--no-gc-sections", "program.s", "-o", "program.elf"]
    subprocess.run(command, check=True, env=zig_environment())
    return Elf(Path("program.elf"))


def refusal(elf, target, isa=None, exempt=()):
    machine = with_isa(load_target(target), isa) if isa else load_target(target)
    try:
        refuse_lacked_instructions(elf, machine, exempt)
    except kbench.InputError as error:
        return str(error)
    return None


def test_the_table_agrees_with_the_assembler():
    lines = [(name, line.strip()) for name, text in EXAMPLES.items() for line in text.split(";")]
    elf = linked(all=";".join(line for _, line in lines))
    start, named = elf.symbol("all").address, set()
    for number, (extension, line) in enumerate(lines):
        found = encoding_of(int.from_bytes(elf.read(start + 4 * number, 4), "little"))
        assert (found and found.extensions[0]) == extension, line
        if found and found.name:
            assert found.name == line.split()[0]
            named.add(found.name)
    assert named == {encoding.name for encoding in ENCODINGS if encoding.name}


def test_kelvin_takes_its_part_of_zbb_and_names_the_rest():
    elf = linked(
        has="clz a0,a1; ctz a0,a1; cpop a0,a1; min a0,a0,a1; minu a0,a0,a1; max a0,a0,a1;"
        "maxu a0,a0,a1; ret; .word 0x40c5f533; nop",  # data that looks like andn
        _ZN6tflite4ConvEv="sext.b a0,a1; inner: andn a0,a1,a2",
        other="sext.b a2,a3",
    )
    said = refusal(elf, "kelvin")
    assert "kelvin lacks: andn in tflite::Conv, sext.b in tflite::Conv (and 1 more); " in said
    assert "-march=rv32im_zicsr_zifencei " in said
    assert refusal(elf, "kelvin", exempt={"_ZN6tflite4ConvEv", "other"}) is None
    assert refusal(elf, "kelvin", "rv32im_zbb") is None
    assert "clz in has" in refusal(elf, "iss")


def test_corals_newer_flags_are_judged_by_what_is_used():
    elf = linked(
        plain="fadd.s f1,f2,f3; vadd.vv v1,v2,v3; andn a0,a1,a2",
        floats="vfadd.vv v1,v2,v3",
        halves="fcvt.s.bf16 f1,f2; vfwmaccbf16.vv v2,v4,v5",
    )
    said = refusal(elf, "coralnpu")
    assert "lacks: fcvt.s.bf16 in halves, vfadd.vv in floats, vfwmaccbf16.vv in halves; " in said
    assert "zfbfmin and zve32f and zvfbfwma" in said
    assert refusal(elf, "coralnpu", exempt={"floats", "halves"}) is None
    assert refusal(elf, "coralnpu", "rv32imf_zbb_zve32f_zfbfmin_zvfbfwma") is None


def test_labels_in_debugging_sections_hide_no_code():
    """Their values are offsets, which may equal the addresses of code."""
    labels = '.pushsection .debug_x; .skip 4; "$d.x": .word 0; .popsection'
    program = assemble(f".globl _start; _start: nop; nop; clz a0,a1; {labels}", "rv32i_zbb", 0)
    assert "clz in _start" in refusal(Elf(program), "iss")


def test_compressed_code_is_walked_by_its_lengths():
    elf = linked("m+c+zbb", mixed="c.nop; andn a0,a1,a2; c.nop; lui a0,0x75330; c.lw s0,0(a1)")
    assert "lacks: andn in mixed; " in refusal(elf, "iss", "rv32imc")


def test_a_build_with_a_library_judges_what_was_linked(dense):
    """CI has no TFLM, so the builtin runtime's sources are linked with the library.

    In a new cache zig first builds musl, for about a minute. No other test in CI links with it.
    """
    archive = zbb_archive()

    def build(function):
        plan = plan_of(dense, {"target": "kelvin", "cflags": f"-Wl,-u,{function}"})
        rendered, options = render(plan), replace(plan.options, tflm_lib=(archive,))
        toolchain = find_toolchain(plan.target, options)
        return make_image(replace(plan, options=options, toolchain=toolchain), rendered)

    assert Elf(build("Least").elf).symbol("Least").size
    with pytest.raises(kbench.InputError, match="kelvin lacks: andn in Clear;"):
        build("Clear")


def test_both_simulators_run_kelvins_part_of_zbb(dense):
    [path] = new_kernels("FULLY_CONNECTED", dense, "mine")
    cases = {"clz %0,%1": 0, "ctz %0,%1": 3, "cpop %0,%1": 29, "min %0,%1,%2": -8}
    cases |= {"minu %0,%1,%2": 5, "max %0,%1,%2": 5, "maxu %0,%1,%2": -8}
    checks = "".join(
        f'asm(".option push; .option arch,+zbb; {code}; .option pop" : "=r"(r) : "r"(-8), "r"(5));'
        f"if (r != {value}) __builtin_trap();"
        for code, value in cases.items()
    )
    path.write_text(f"{path.read_text()}[[gnu::constructor]] void Check() {{ int r; {checks} }}\n")
    image = kbench.build(dense, target="kelvin", kernels="mine")
    assert "clz in Check" in refusal(Elf(image.elf), "iss")
    for runner in ("renode", "cyclesim"):
        assert kbench.run(image.folder, runner=runner).outputs == "match"
