"""Several sets and folders of kernels in one image."""

import csv
import dataclasses
from pathlib import Path

import pytest

import kbench
from kbench.comparison.budgets import fallbacks
from kbench.config.options import RUN
from kbench.config.settings import settle
from kbench.result.kernels import share_outside
from kbench.result.record import Op
from kbench.runtimes.builtin.call import Unsupported
from kbench.runtimes.builtin.kernel_sets import rvv
from kbench.runtimes.builtin.starter import new_kernels
from support import assert_refused, cli, dense_graph, save_model

FILE = "fully_connected_int8_int8_int32.cc"


def takes_one(model, folder):
    """A kernel that accepts only the first operator that it is offered, and marks its rows."""
    [path] = new_kernels("FULLY_CONNECTED", model, folder)
    once = '{ static int offers; return offers++ ? "one is enough" : nullptr; }'
    text = path.read_text().replace("{ return nullptr; }", once)
    path.write_text(text.replace("{ Kernel<", f'{{ KBENCH_REGION("{folder}"); Kernel<'))


def unmet(result, required):
    return fallbacks(result, settle({"require_kernels": required}, RUN).gates)


@pytest.fixture
def model():
    path = save_model([dense_graph(layers=3)], Path("three.tflite"))
    takes_one(path, "a")
    takes_one(path, "b")
    return path


@pytest.mark.slow
def test_the_first_that_accepts_runs_and_every_report_says_so(model):
    run = ("--profile", "--explain", "--target=coralnpu", "--kernels=a,b,rvv", "-o", "out")
    done = cli("run", model, *run, "--json", "r.json")
    result = kbench.load("r.json")
    first, second, third = result.ops[:3]
    assert (result.outputs, result.kernels, result.fallbacks) == ("match", "a/,b/,rvv", ())
    assert [op.kernel for op in result.ops[:3]] == [f"a/{FILE}", f"b/{FILE}", "rvv"]
    assert [child.op for op in result.ops for child in op.children] == ["region a", "region b"]
    assert third.explanation.mix["vector"] and not second.explanation.mix.get("vector")
    both = "a/: one is enough; b/: one is enough"
    assert (first.declined, second.declined, third.declined) == (None, "a/: one is enough", both)
    assert "(builtin runtime, a/ then b/ then rvv kernels)" in done.stdout
    assert f"declined by {both}" in done.stdout and f"ran b/{FILE}" in done.stdout
    for form in ("csv", "html"):
        assert cli("report", "r.json", "--format", form, "-o", f"r.{form}").returncode == 0
    assert both in Path("r.html").read_text()
    assert [*csv.DictReader(Path("r.csv").read_text().splitlines())][2]["declined"] == both

    for required in ("rvv", "a,b,rvv", "b,rvv"):
        assert unmet(result, required) == []
    assert [line[:10] for line in unmet(result, "a")] == ["operator 1", "operator 2"]
    assert [line[:10] for line in unmet(result, "a,b")] == ["operator 2"]
    assert "add --kernels kelvin" in unmet(result, "kelvin")[0]
    for other in ("a,b", "b,a,rvv"):
        assert_refused(cli("run", "out", "--kernels", other), 2, "already built")


@pytest.mark.slow
def test_a_suite_sweeps_stacks_from_its_own_folder(model, monkeypatch):
    Path("suite.toml").write_text(
        'models = ["three.tflite"]\n[options]\ntarget = "kelvin-timed"\n'
        'kernels = ["./a,kelvin", "kelvin,a"]\n[[budget]]\nrequire_kernels = "a,kelvin"'
    )
    monkeypatch.chdir("b")
    assert cli("sweep", "../suite.toml", "-o", "out").returncode == 0
    ran = {
        result.kernels: [each.kernels for each in result.assignments[:3]]
        for result in map(kbench.load, Path("out").glob("three-*.json"))
    }
    assert ran == {"a/,kelvin": ["a/", "kelvin", "kelvin"], "kelvin,a/": ["kelvin"] * 3}


@pytest.mark.slow
def test_only_a_promised_type_fails_the_requirement(dense, monkeypatch):
    def decline(*_):
        raise Unsupported("not today")

    kernels = dataclasses.replace(
        rvv.KERNELS, operators={**rvv.KERNELS.operators, "SOFTMAX": decline}
    )
    monkeypatch.setattr(rvv, "KERNELS", kernels)
    options = {"target": "coralnpu", "kernels": "rvv", "require_kernels": "rvv", "profile": True}
    result = kbench.run(dense, **options)
    last = result.ops[-1]
    assert (last.kernel, last.declined, result.failures) == ("reference", "not today", ())
    assert result.outside_fast_path == last.cycles / sum(op.cycles for op in result.ops)

    monkeypatch.setattr(rvv, "KERNELS", dataclasses.replace(kernels, promised=["SOFTMAX"]))
    [failure] = kbench.run(dense, **options, output="promised").failures
    assert "(SOFTMAX) fell back: not today" in failure


def test_fast_kernels_inside_a_loop_are_on_the_fast_path():
    inner = Op(index=0, op="ADD", cycles=60, kernel="rvv")
    loop = Op(index=0, op="WHILE", cycles=80, kernel="reference", children=(inner,))
    assert share_outside([loop, Op(index=1, op="ADD", cycles=20, kernel="rvv")]) == 0.2
