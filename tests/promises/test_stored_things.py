"""What a release stored is still of use: it opens whole, runs, and pairs with new results."""

import json
import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

import kbench
from support import RELEASED, assert_holds, assert_refused, cli


@pytest.fixture(autouse=True)
def _stored(unpack):
    unpack("stored")


def test_every_result_opens_whole():
    paths = [Path("built.json"), Path("explained.json"), *Path("sweep").glob("*.json")]
    assert len(paths) == 11
    for path in paths:
        assert_holds(json.loads(kbench.load(path).to_json()), json.loads(path.read_text()))


@pytest.mark.parametrize("form", ["table", "html", "csv", "markdown", "perfetto"])
def test_an_explained_result_is_reported(form):
    result = kbench.load("explained.json")
    assert result.ops[0].explanation.stalls
    assert "FULLY_CONNECTED" in kbench.report(result, format=form)


@pytest.mark.slow
def test_a_build_folder_runs_and_counts_the_same():
    then, now = kbench.load("built.json"), kbench.run("build", profile=True, target="iss")
    assert (now.outputs, now.cycles, now.ops) == ("match", then.cycles, then.ops)
    assert kbench.compare(then, now, fail_above=0, fail_op_above=0).passed
    assert kbench.compare("built.json", "build", fail_above=0).passed


def uncorrected(result):
    return result.cycles - sum(op.cycles for op in result.ops if op.op == "SOFTMAX")


@pytest.mark.slow
def test_a_build_folder_is_built_into_again():
    now = kbench.run("dense.tflite", profile=True, output="build")
    assert now.outputs == "match"
    assert uncorrected(now) == uncorrected(kbench.load("built.json")) > 0


@pytest.mark.slow
def test_a_sweep_folder_is_a_baseline_for_every_run():
    # SOFTMAX and modelled cycles have been corrected since, by up to 4% of these tiny totals.
    sweep = ("sweep", "suite.toml", "--baseline", "sweep", "--fail-above", "4%", "-o", "new")
    done = cli(*sweep)
    assert done.returncode == 0, done.stderr
    for path in Path("sweep").glob("dense-iss-*.json"):
        now, then = kbench.load(Path("new", path.name)), kbench.load(path)
        assert (now.input, now.cycles) == (then.input, pytest.approx(then.cycles, rel=0.04))
    cases = ElementTree.parse("new/junit.xml").iter("testcase")
    totals = [case for case in cases if case.get("name") == "total"]
    assert len(totals) == 9

    path = Path("sweep/dense-iss-seed_1-opt_s-cflags.json")
    path.write_text(re.sub(r'"cycles": \d+', '"cycles": 9', path.read_text()))
    assert_refused(cli(*sweep), 1, path.stem, "grew")


@pytest.mark.parametrize("case", json.loads((RELEASED / "sweep-names.json").read_text()))
def test_a_sweep_names_its_results_as_it_did(case):
    lines = (f"{key} = {json.dumps(values)}" for key, values in case["options"].items())
    Path("names.toml").write_text("\n".join(['models = ["kws"]', "[options]", *lines]))
    done = cli("sweep", "names.toml", "--dry-run", env={"COLUMNS": "200"})
    assert re.findall(r"(?m)^kws\S*", done.stdout) == case["names"]
