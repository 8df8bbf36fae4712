"""`kbench kernel new --instruction`: both halves of a custom instruction."""

import math
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from kbench.base.errors import InputError
from kbench.cli import cli as commands
from kbench.runtimes.builtin.instruction_starter import new_instruction
from kbench.target.loader import load_target
from support import assert_refused, cli, save_model
from support.weighted_cases import VALID, Cases

OPERATORS = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
PLAIN = {"padding": VALID, "stride_h": 1, "stride_w": 1}


def add_layer(cases, kind, shapes, terms, *, axis=0, zero_point=0, **options):
    data = cases.input(shapes[0], "int8")
    weights = cases.weights(data, shapes[1], terms, axis, zero_point)
    inputs = [data, weights, *cases.bias(data, weights, shapes[2][-1], "int32")]
    cases.graph.add(kind, inputs, [cases.output(shapes[2], "int8")], **options)


def add_conv(cases, groups, depth, channels, window=None):
    image, size, steps, options = window or cases.window(dilated=True)
    batch = cases.between(1, 2)
    shapes = (batch, *image, groups * depth), (channels, *size, depth), (batch, *steps, channels)
    add_layer(cases, "CONV_2D", shapes, math.prod(size) * depth, **options)


def add_depthwise(cases, depth, copies, window=None):
    image, size, steps, options = window or cases.window(dilated=True)
    batch, channels = cases.between(1, 2), depth * copies
    shapes = (batch, *image, depth), (1, *size, channels), (batch, *steps, channels)
    options = {**options, "depth_multiplier": copies}
    add_layer(cases, "DEPTHWISE_CONV_2D", shapes, math.prod(size), axis=3, **options)


def add_dense(cases, rows, depth, units, zero_point=0):
    shapes = (rows, depth), (units, depth), (rows, units)
    add_layer(cases, "FULLY_CONNECTED", shapes, depth, zero_point=zero_point)


def build_the_model_into_the_image(folder):
    """So that Spike can run the kernels. It traps on a misaligned load, and cyclesim does not."""
    (folder / "hardware/software_cfu.cc").rename(folder / "software_cfu.cc")
    header = folder / "mac.h"
    call = "rd = software_cfu(kFunct3, 0, rs1, rs2);"
    declaration = 'extern "C" uint32_t software_cfu(int, int, uint32_t, uint32_t);'
    text = re.sub(r"asm volatile.*", call, header.read_text())
    header.write_text(text.replace("namespace mac {", f"{declaration}\nnamespace mac {{"))


@pytest.fixture
def model():
    cases = Cases()
    add_conv(cases, 1, 3, 2)
    add_depthwise(cases, 1, 8)
    return save_model(cases.subgraphs(), Path("my model.tflite"))


@pytest.mark.slow
def test_every_shape_matches_or_is_declined_with_its_reason(tmp_path):
    cases, point = Cases(3), ((2, 1), (1, 1), (2, 1), PLAIN)
    add_conv(cases, 1, 2049, 2, point)
    add_dense(cases, 1, 6, 3)
    add_dense(cases, 1, 8, 3, zero_point=5)
    add_conv(cases, 1, 2048, 3, point)  # one filter fits at a time
    add_conv(cases, 3, 801, 9, point)  # two do, so a pass begins within a group
    add_depthwise(cases, 7, 9, ((10, 9), (9, 9), (2, 1), PLAIN))  # likewise
    add_depthwise(cases, 30, 1, ((10, 9), (9, 9), (2, 1), PLAIN))  # only some windows fit
    for depth in (1, 2, 3, 4, 5, 8) * 3:
        groups = cases.between(1, 3)
        add_conv(cases, groups, depth, groups * cases.between(1, 3))
        add_depthwise(cases, depth, cases.between(1, 3))
        add_dense(cases, cases.between(1, 3), 4 * depth, cases.between(1, 5))
    model = save_model(cases.subgraphs(), tmp_path / "layers.tflite")
    for operator in OPERATORS:
        new_instruction(operator, model, "mine", "vexriscv")
    build_the_model_into_the_image(Path("mine"))

    result = cases.run(tmp_path, runner="spike", kernels="mine")
    assert [op.declined for op in result.ops[:3]] == [
        "a window and one filter do not fit in the buffer; raise kBufferWords",
        "the depth is not a multiple of 4",
        "the instruction has no offset for the weights",
    ]
    written = {path.name for path in Path("mine").glob("*_int32.cc")}
    assert len(written) == 4
    assert {op.kernel for op in result.ops[3:]} == written


def test_the_printed_command_names_the_new_target(model):
    words = ["kernel", "new", "CONV_2D", "--for", str(model), "--instruction", "-o", "my cfu"]
    *wrote, hint = CliRunner().invoke(commands, [*words, "--target", "iss"]).stdout.splitlines()
    assert sorted(wrote) == sorted(f"Wrote {p}" for p in Path("my cfu").rglob("*.*"))
    assert shlex.split(hint.removeprefix("Try it: kbench run")) == [
        *("--profile", "my model.tflite", "--target", "my cfu/iss-cfu.toml"),
        *("--runner", "cyclesim", "--kernels", "my cfu"),
    ]
    assert_refused(cli(*words), 2, "--target vexriscv")


def test_a_second_operator_keeps_the_edits_to_the_first(model):
    target, first = new_instruction("CONV_2D", model, "mine", "vexriscv")
    edited = {path: f"{path.read_text()}\n\n" for path in first}
    for path, text in edited.items():
        path.write_text(text)
    for given in ("vexriscv", str(target)):
        again, [added] = new_instruction("DEPTHWISE_CONV_2D", model, "mine", given)
        assert (again, added.name) == (target, "depthwise_conv_int8_int8_int32.cc")
        added.unlink()
    with pytest.raises(InputError, match="already there"):
        new_instruction("CONV_2D", model, "mine", "vexriscv")
    assert {path: path.read_text() for path in first} == edited


def test_a_target_file_of_the_users_is_copied_with_its_settings(model):
    own = Path("boards/arty.toml")
    own.parent.mkdir()
    own.write_text('base = "vexriscv"\nclock_hz = 75_000_000\n[console]\nbaud = 9600')
    path, _ = new_instruction("CONV_2D", model, 'a "cfu"', str(own))
    target = load_target(path)
    assert (path.parent, target.clock_hz, target.console.baud) == (own.parent, 75_000_000, 9600)
    assert Path(target.instruction[0].source).samefile('a "cfu"/hardware/software_cfu.cc')


def test_a_refusal_writes_nothing(model):
    taken, _ = new_instruction("CONV_2D", model, "first", "vexriscv")
    Path("second").mkdir()
    Path("second/iss-cfu.toml").write_text('base = "iss"')
    Path("inline.toml").write_text('base = "iss"\ninstruction = []')
    for operator, source, target, reason in (
        ("FULLY_CONNECTED", model, "vexriscv", "choose from CONV_2D, DEPTHWISE_CONV_2D$"),
        ("CONV_2D", "soundstream", "vexriscv", "int8 convolution .* choose another model"),
        ("CONV_2D", model, str(taken), "already has an instruction at the opcode 0x0b"),
        ("CONV_2D", model, "iss", "lacks the instruction"),
        ("CONV_2D", model, "inline.toml", "cannot add an instruction to inline.toml"),
    ):
        with pytest.raises(InputError, match=reason):
            new_instruction(operator, source, "second", target)
    assert [path.name for path in Path("second").iterdir()] == ["iss-cfu.toml"]
