"""Images that use Kelvin's SIMD: how they are told, who runs them, and the user's own."""

from pathlib import Path

import pytest

import kbench
from kbench.model.source import find_model
from kbench.model.writer import write_model
from kbench.runtimes.builtin.starter import new_kernels
from kbench.runtimes.kelvin_mnemonics import is_simd
from kbench.target.loader import load_target
from support import assert_refused, cli
from support.elementwise_cases import Cases

SCALAR = ("0x00000013", "0x26000077", "0x78052077", "0x08000073", "0xc0001073")
SIMD = ("0x00206000", "0x14b5013f", "0x22b02c05", "0x50000c1f", "0x10000577")


def test_a_word_is_told_by_its_encoding():
    assert [word for word in SCALAR + SIMD if is_simd(int(word, 16))] == list(SIMD)


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["renode", "spike"])
def test_a_runner_without_simd_says_so_before_building(runner):
    done = cli("run", "kws", "--target", "kelvin", "--runner", runner, "--kernels", "kelvin")
    assert_refused(done, 2, "cannot execute", "kelvin-timed")
    assert not Path("kbench-out").exists()


@pytest.mark.slow
def test_the_users_simd_is_found_in_the_image_and_drained(dense):
    [path] = new_kernels("FULLY_CONNECTED", dense, "mine")
    scalar = path.read_text() + "// vadd.b.vv v0, v1, v2\n"
    path.write_text(scalar)
    assert not kbench.build(dense, target="kelvin", kernels="mine").manifest.uses_simd
    plain = kbench.run(dense, target="kelvin-timed", kernels="mine", profile=True)

    # Neither file asks for the mnemonics. The scalar core is done long before this work is.
    Path("mine/slow.S").write_text(
        ".globl Slow\nSlow:\n.rept 8\nvstq.b.s.xx.m v0, a0, zero\n.endr\nret\n"
    )
    declared = 'extern "C" void Slow(void*);\nalignas(32) char g_sink[32];\n'
    used = '(args); asm volatile("vdup.b.x.m v0, zero"); Slow(g_sink); }'
    path.write_text(declared + scalar.replace("(args); }", used))
    image = kbench.build(dense, target="kelvin", kernels="mine", profile=True)
    assert image.manifest.uses_simd
    assert_refused(cli("run", image.folder), 2, "Renode cannot execute", "kelvin-timed")
    drained = kbench.run(image, runner="cyclesim")
    assert drained.outputs == "match"
    assert drained.ops[0].cycles - plain.ops[0].cycles >= 8 * 16  # a cycle for each piece stored


@pytest.mark.slow
@pytest.mark.parametrize(("model", "only"), [("soundstream", None), ("kws", "1,2,10,11")])
def test_the_simd_starters_match(model, only):
    for kind in {op.type for _, op in find_model(model).read().operators()}:
        new_kernels(kind, model, "mine", load_target("kelvin-timed"))
    image = kbench.build(model, target="kelvin-timed", kernels="mine", profile=True, only=only)
    result = kbench.run(image)
    assert (image.manifest.uses_simd, result.outputs, result.fallbacks) == (True, "match", ())


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_the_elementwise_starters_match_at_any_length(dtype):
    cases, kinds = Cases(0), ("ADD", "SUB", "MUL", "LEAKY_RELU")
    for kind in kinds:
        for size in (1, 31, 333):
            operands = [(cases.values((size,), dtype), cases.units(dtype, 2)) for _ in range(2)]
            if kind == "LEAKY_RELU":
                cases.add(kind, operands[:1], cases.units(dtype, 3), alpha=0.2)
            else:
                cases.add(kind, operands, cases.units(dtype, 3))
    Path("model.tflite").write_bytes(write_model([cases._graph.finish(cases._outputs)]))
    for kind in kinds:
        new = ("kernel", "new", kind, "--for", "model.tflite", "-o", "mine")
        assert "--target kelvin-timed" in cli(*new, "--target", "kelvin-timed").stdout
    result = kbench.run("model.tflite", target="kelvin-timed", kernels="mine", profile=True)
    assert (result.outputs, result.fallbacks) == ("match", ())
