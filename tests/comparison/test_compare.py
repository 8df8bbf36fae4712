"""`kbench compare`: its gates, folders and reports."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import kbench
from kbench.result.build_facts import ModelInfo
from support import ROOT, assert_refused, cli, rebuild
from support.made_results import made, op

BASE = made(op("CONV_2D", 9000), op("ADD", 950), op("RELU", 50))
SLOWER = made(op("CONV_2D", 9000), op("ADD", 1150), op("RELU", 50))
LOG = '"Event","Tag","Ticks"\n0,CONV_2D,9000\n1,ADD,950\n2,RELU,50\n'


def compare_files(base, new, *options):
    base.save("base.json")
    new.save("new.json")
    return cli("compare", "base.json", "new.json", *options)


@pytest.mark.slow
def test_a_slowed_kernel_fails_by_name_and_an_unchanged_one_passes(dense):
    image = kbench.build(dense, profile=True, output="out")
    kbench.run(image).save("base.json")
    kbench.run(image)
    limits = ("--fail-above", 0, "--fail-op-above", 0, "--fail-arena-above", 0)
    assert cli("compare", "base.json", "out", *limits).returncode == 0
    delay = 'for (int i = 0; i < 500; ++i) asm volatile("nop"); '
    rebuild(image, "model.cc", "void Op1() { ", "void Op1() { " + delay)
    kbench.run(image)
    for limit in ("--fail-above", "--fail-op-above"):
        done = cli("compare", "base.json", "out", limit, "2%")
        assert_refused(done, 1, "operator 1 (FULLY_CONNECTED) grew", "instructions")
    Path("out/runs/29990101-000000-failed").mkdir()
    assert_refused(cli("compare", "base.json", "out", *limits), 2, "last run failed")


def test_the_table():
    done = compare_files(BASE, SLOWER, "--fail-above", "2.5 %")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == TABLE


TABLE = """\
base.json (BASE) against new.json (NEW)
=======================================
No difference is known in the set-up, but an older kbench recorded less of it.

Total (instructions)    BASE     NEW  Change       %
Inference             10,000  10,200    +200  +2.00%

Type (instructions)  BASE    NEW  Change       %
ADD                   950  1,150    +200  +21.1%
Not shown: 2 types with no change.

Operator (instructions)  BASE    NEW  Change       %
1 ADD                     950  1,150    +200  +21.1%
Not shown: 2 operators with no change.

Memory (bytes)   BASE    NEW  Change   %
arena           1,000  1,000       0  0%
Spike counts instructions, not cycles: it has no pipeline, cache or memory
  timing.

The gate passed
===============
Passed: the total grew from 10,000 to 10,200 instructions (+2.00%), within the
  limit of 2.5%.
"""


@pytest.mark.parametrize(
    ("new", "limits", "passed"),
    [
        (SLOWER, {}, None),
        (SLOWER, {"fail_above": 2}, True),
        (SLOWER, {"fail_above": "1.99%"}, False),
        (SLOWER, {"fail_op_above": 20}, False),
        (SLOWER, {"fail_op_above": 20, "ignore_ops_below": 12}, True),
        (made(op("CONV_2D", 9000), op("ADD", 950), op("RELU", 99)), {"fail_op_above": 0}, True),
        (made(op("CONV_2D", 9000), op("ADD", 950), op("RELU", 200)), {"fail_op_above": 0}, False),
        (made(op("CONV_2D", 10), op("MUL", 500)), {"fail_op_above": 1000}, False),
        (made(cycles=1, arena_bytes=1001), {"fail_arena_above": 0}, False),
        (made(cycles=1, outputs="mismatch"), {"fail_above": 50}, False),
    ],
)
def test_limits(new, limits, passed):
    assert kbench.compare(BASE, new, **limits).passed is passed


@pytest.mark.parametrize(
    ("new", "limits", "words"),
    [
        (made(cycles=1, measure="cycles"), {"fail_above": 2}, "across measures"),
        (made(cycles=1, runtime="tflm"), {"fail_arena_above": 2}, "across runtimes"),
        (made(cycles=1), {"fail_op_above": 2}, "NEW has no single operators"),
        (made(op("ADD", 1), ops_are_types=True), {"fail_op_above": 2}, "no single operators"),
        (made(cycles=1, arena_bytes=None), {"fail_arena_above": 2}, "NEW does not give"),
        (made(cycles=0), {"fail_above": 2}, "counted 0"),
        (BASE, {"fail_op_above": 2, "ignore_ops_below": 95}, "nothing to check"),
        (BASE, {"measure": "cycles"}, "neither side"),
        (BASE, {"fail_above": float("nan")}, "percentage"),
        ("", {}, "NEW is empty"),
        ("absent.json", {}, "cannot read absent.json"),
    ],
)
def test_what_cannot_be_answered_is_refused(new, limits, words):
    with pytest.raises(kbench.InputError, match=words):
        kbench.compare(BASE, new, **limits)


@pytest.mark.slow
def test_a_log_is_gated_only_if_it_is_labelled_and_not_cut_short():
    BASE.save("base.json")
    shown = cli("compare", "base.json", "-", input=LOG).stdout
    assert "BASE instructions  NEW ticks   Ratio" in shown
    assert "Unknown for NEW: runner, runtime" in shown
    gate = ("compare", "base.json", "-", "--fail-above", 0)
    assert_refused(cli(*gate, input=LOG), 2, "across measures", "--measure")
    assert cli(*gate, "--measure", "instructions", input=LOG).returncode == 0
    cut = LOG.removesuffix("2,RELU,50\n")
    assert_refused(cli(*gate, "--measure", "instructions", input=cut), 2, "cut short")


def test_noise_above_the_limit_is_warned_of():
    base, new = (
        made(cycles=samples[1], iterations=samples, measure="cycles")
        for samples in ((90, 100, 130), (95, 110, 125))
    )
    done = compare_files(base, new, "--fail-above", 2, "--junit", "-")
    assert done.returncode == 0
    assert done.stderr.startswith("warning: the total grew")
    assert ElementTree.fromstring(done.stdout)[0].get("skipped") == "1"


def test_folders_are_paired_and_a_missing_result_fails():
    other = made(op("ADD", 5), model=ModelInfo("other"))
    for name, result in {"a/x/net": BASE, "a/old": other, "b/x/net": BASE, "b/new": other}.items():
        result.save(f"{name}.json")
    shutil.copy(ROOT / "tests/data/samples/manifest-v1.json", "a/manifest.json")
    Path("a/benchmark.elf").touch()
    SLOWER.save("a/runs/1/result.json")
    done = cli("compare", "a", "b", "--fail-above", 0, "--json", "-")
    pairs = [(pair["base"], pair["new"]) for pair in json.loads(done.stdout)["pairs"]]
    assert (done.returncode, pairs) == (0, [("old.json", "new.json"), ("x/net.json",) * 2])
    made(op("ADD", 5), model=ModelInfo("other"), target="kelvin").save("b/new.json")
    done = cli("compare", "a", "b", "--fail-above", 0)
    assert_refused(done, 1, "old.json", "NEW does not")
    assert "only in NEW" in done.stdout
    Path("a/old.json").write_text('{"format_version": 1, "mea')
    assert_refused(cli("compare", "a", "b"), 2, "old.json")
    Path("empty").mkdir()
    assert_refused(cli("compare", "b", "empty", "--fail-above", 0), 2, "holds no result")


def test_names_stay_text_and_fit():
    name = "<b>|`x`\x1b[0m\0]]>&@team" + "LONG_" * 20
    base, new = (made(op(name, n * 10**12), flags=(f"-I{n}" + "x" * 200,)) for n in (1, 2))
    done = compare_files(base, new, "--fail-op-above", 0, "--junit", "junit.xml")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "\x1b" not in done.stdout + done.stderr
    assert "<b>|`x`" in ElementTree.parse("junit.xml").find(".//failure").get("message")
    markdown = compare_files(base, new, "--format", "markdown").stdout
    assert r"| 0 &lt;b&gt;\|\`x\`" in markdown
    assert "@team" not in markdown
