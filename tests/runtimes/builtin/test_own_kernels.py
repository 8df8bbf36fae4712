"""The optimiser's loop: a kernel of the user's own, and operators alone."""

import json
import re
from pathlib import Path

import pytest

import kbench
from kbench.model.source import find_model
from kbench.runtimes.builtin.starter import new_kernels
from support import assert_refused, cli

pytestmark = pytest.mark.slow

ACCEPTS_ALL = "{ return nullptr; }"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture
def conv():
    assert cli("kernel", "new", "CONV_2D", "--for", "kws", "-o", "my kernels").returncode == 0
    [path] = Path("my kernels").iterdir()
    return path


def test_a_new_kernel_is_used_and_a_declined_shape_shows_its_reason(conv):
    reason = 'only 1x1, not \\"this\\";'
    edit(conv, ACCEPTS_ALL, f'{{ return args.layer.weights->dims[1] > 1 ? "{reason}" : nullptr; }}')
    run = ("run", "--profile", "kws", "--kernels", conv.parent)
    done = cli(*run, "--json", "result.json")
    result = kbench.load("result.json")
    assert (result.outputs, result.kernels, result.fast_operators) == ("match", "my kernels/", 4)
    assert [op.kernel for op in result.ops[:3]] == ["reference", "reference", conv.name]
    assert result.ops[0].declined == 'only 1x1, not "this";'
    assert re.search(r"0 CONV_2D .* ref .*\n +fell back: only 1x1", done.stdout)
    assert_refused(cli(*run, "--require-kernels", conv.parent), 1, "operator 0 (CONV_2D) fell back")


@pytest.mark.parametrize("only", [(), ("--only", "4-6")])
def test_an_off_by_one_is_traced_to_its_operator_and_element(conv, only):
    # Beyond the bytes that a run prints, and in the 1x1 layers alone.
    planted = "if (depth > 1 && output.index(n, y, x, channel) == 7000) results[7000] ^= 1;"
    edit(conv, "layer, channel);", f"layer, channel); {planted}")
    done = cli("run", "kws", "--kernels", conv.parent, *only, "--json", "-")
    first = 4 if only else 2
    assert_refused(
        done, 1, f"operator {first} (CONV_2D)", "element 7000, at [0, 21, 4, 24]", "1 of 8,000"
    )
    got, due = map(int, re.search(r"is (-?\d+) where (-?\d+)", done.stderr).groups())
    assert (got ^ due, json.loads(done.stdout)["mismatch_index"]) == (1, first)


def test_regions_appear_under_their_operator(conv):
    edit(
        conv,
        "for (int y = 0; y < out.height; ++y) {",
        'for (int y = 0; y < out.height; ++y) { KBENCH_REGION("row");',
    )
    edit(
        conv,
        "for (int x = 0; x < out.width; ++x) {",
        'for (int x = 0; x < out.width; ++x) { KBENCH_REGION("pixel");',
    )
    result = kbench.run("kws", profile=True, kernels=conv.parent)
    [row] = result.ops[2].children
    [pixel] = row.children
    assert (row.op, row.entries, pixel.op, pixel.entries) == ("region row", 25, "region pixel", 125)
    assert 0.99 * result.ops[2].cycles < pixel.cycles < row.cycles < result.ops[2].cycles
    assert (result.outputs, result.ops[2].macs) == ("match", 512_000)
    assert kbench.run("kws", iterations=1, kernels=conv.parent).outputs == "match"


@pytest.mark.parametrize(
    "name", ["soundstream_decoder", "resnet", "models/lyra_soundstream_encoder"]
)
def test_the_starter_of_every_operator_compiles_and_matches(shared, name):
    model = shared / f"{name}.tflite" if "/" in name else name
    for kind in {op.type for _, op in find_model(model).read().operators()}:
        new_kernels(kind, model, "mine")
    result = kbench.run(model, profile=True, kernels="mine")
    assert (result.outputs, result.fallbacks) == ("match", ())
    assert all(op.kernel.endswith(".cc") for op in result.ops)


def test_operators_alone_keep_their_numbers_and_their_counts():
    whole = kbench.run("soundstream", profile=True)
    for only, indices in ((47, [47]), ("7-8,14", [7, 8, 14]), ("add", None)):
        part = kbench.run("soundstream", profile=True, only=only)
        assert part.outputs == "match"
        expected = [op for op in whole.ops if (op.index in indices if indices else op.op == "ADD")]
        # These depend on the data, so they agree only on the real inputs.
        assert [(op.index, op.cycles) for op in part.ops] == [
            (op.index, op.cycles) for op in expected
        ]


def test_operators_alone_can_be_saved():
    part = kbench.run("kws", profile=True, only=2, save="layer.tflite")
    assert Path("layer.tflite").stat().st_size < 8000
    again = kbench.run("layer.tflite", profile=True, input="layer.input")
    assert (again.outputs, again.ops[0].cycles) == ("match", part.ops[0].cycles)


def test_bad_usage(conv, dense):
    assert_refused(
        cli("kernel", "new", "CONV_2D", "--for", "kws", "-o", conv.parent), 2, "already there"
    )
    assert_refused(
        cli("kernel", "new", "TANH", "--for", "kws", "-o", "x"), 2, "choose from", "CONV_2D"
    )
    assert_refused(cli("build", "kws", "--only", 13), 2, "operators 0 to 12")
    assert_refused(cli("build", "kws", "--only", "TANH"), 2, "CONV_2D")
    assert_refused(cli("build", dense, "--only", 0, "--save", dense), 2, "already there")
    assert_refused(cli("build", "kws", "--source", conv, "other.cc"), 2, "--kernels DIR")
    Path("empty").mkdir()
    assert_refused(cli("build", "kws", "--kernels", "empty"), 2, "kbench kernel new")
    edit(conv, ACCEPTS_ALL, "{ return oops; }")
    assert_refused(cli("build", "kws", "--kernels", conv.parent), 3, conv.name, "oops")
