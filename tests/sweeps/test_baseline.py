"""A sweep against its baseline: which runs are found and paired, and what the files then say."""

import csv
import os
import shutil
from pathlib import Path

import pytest

import kbench
from kbench.comparison.pairing import pair_names
from kbench.result.build_facts import ModelInfo
from kbench.result.provenance import Provenance
from kbench.sweeps.plan import plan
from kbench.sweeps.suite import make_suite
from support import cli, dense_graph, save_model
from support.made_results import made, op


def swept(words, has_paths=True, **options):
    """Results named as a sweep names them. Each word is `PATH:CONTENTS`."""
    contents = {str(Path(w.split(":")[0]).absolute()): w.split(":")[1] for w in words.split()}
    for path in map(Path, contents):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return {
        run.name: made(
            op("ADD", 1),
            model=ModelInfo(Path(run.source).stem, contents[run.source]),
            flags=(f"-O{run.options.get('opt', 2)}",),
            log=f"logs/{run.name}.log",
            provenance=Provenance(date="", model_path=run.model_path) if has_paths else None,
            notes=(" ".join([os.path.relpath(run.source), *run.options.values()]),),
        )
        for run in plan(make_suite([*contents], options))
    }


def partners(base, new):
    found = pair_names(base, new)
    return [new[found[name]].notes[0] if name in found else None for name in base]


@pytest.mark.parametrize(
    ("base", "new", "with_paths", "without"),
    [
        ("v1/m:A", "v1/m:A v2/m:B", ["v1/m"], ["v1/m"]),
        ("v1/m:A", "v1/m:B v2/m:C", ["v1/m"], [None]),
        ("v1/m:A", "v1/m:B v2/m:A", ["v1/m"], ["v2/m"]),
        ("v1/m:A v2/m:B", "v1/m:B v2/m:A", ["v1/m", "v2/m"], ["v1/m", "v2/m"]),
        ("v1/m:A v2/m:B", "v2/m:B", [None, "v2/m"], [None, "v2/m"]),
        ("v1/m:A v2/m:B", "v2/m:B v3/m:C", [None, "v2/m"], [None, "v2/m"]),
        ("old/v1/m:A", "new/v1/m:B new/v2/m:A", ["new/v1/m"], ["new/v2/m"]),
        ("old/m:A", "new/m:B new/v2/m:C", ["new/m"], [None]),
        ("old/m:A", "new/m:B", ["new/m"], ["new/m"]),
        ("模型:A", "модель:A 模型:B", ["模型"], ["模型"]),
        ("模型:A", "модель:B", [None], [None]),
        ("a:A", "b:A", ["b"], ["b"]),
    ],
)
def test_runs_are_paired_by_their_model(base, new, with_paths, without):
    assert partners(swept(base), swept(new)) == with_paths
    assert partners(swept(base, has_paths=False), swept(new)) == without


def test_runs_are_paired_by_their_options():
    assert partners(swept("m:A"), swept("m:B", opt=["s", "2"])) == ["m 2"]
    before, after = swept("m:A", opt=["s", "2"]), swept("m:A", opt=["3", "2"])
    assert partners(before, after) == [None, "m 2"]


def test_a_folder_hides_no_model(monkeypatch):
    Path("zoo/sub").mkdir(parents=True)
    for name in ("a.tflite", "._a.tflite", "sub/B.TFLITE"):
        Path("zoo", name).touch()
    assert [run.name for run in plan(make_suite(["zoo"], {}))] == ["a", "B"]
    scandir = os.scandir

    def refusing(path):  # a mode would not stop root
        if str(path).endswith("sub"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    with pytest.raises(kbench.InputError, match="zoo/sub: Permission denied"):
        plan(make_suite(["zoo"], {}))


def test_a_model_has_its_own_options():
    Path("ci").mkdir()
    suite = Path("ci/suite.toml")
    text = "models = ['kws', 'ad']\n[options]\nseed = 1\n[model.kws]\ninput = 'a.npy'\nseed = 2"
    suite.write_text(text)
    own, plain = (run.arguments for run in plan(make_suite([str(suite)], {})))
    assert (own, plain) == ({"input": str(Path("ci/a.npy").absolute()), "seed": 2}, {"seed": 1})
    assert plan(make_suite([str(suite)], {"seed": 3}))[0].arguments["seed"] == 3
    for slip in (text.replace(".kws", ".kwz"), f"{text}\n[[limit]]\nmodel = 'kwz'\nfail_above = 1"):
        suite.write_text(slip)
        with pytest.raises(kbench.InputError, match="kwz, which is not in the sweep"):
            plan(make_suite([str(suite)], {}))


def statuses():
    records = csv.DictReader(Path("new/sweep.csv").read_text().splitlines())
    return {record["name"]: record["status"] for record in records}


@pytest.mark.slow
def test_a_regression_and_a_lost_model_fail_everywhere_until_they_are_accepted():
    for folder in ("zoo/v1", "zoo/v2"):
        Path(folder).mkdir(parents=True)
    save_model([dense_graph(1)], Path("zoo/v1/model.tflite"))
    save_model([dense_graph(2)], Path("zoo/gone.tflite"))
    assert kbench.sweep("zoo", output="base").passed
    Path("zoo/gone.tflite").unlink()
    shutil.copy("zoo/v1/model.tflite", "zoo/v2")
    save_model([dense_graph(3)], Path("zoo/v1/model.tflite"))
    done = cli("sweep", "zoo", "--baseline", "base", "-o", "new", "--format", "markdown")
    assert (done.returncode, done.stdout) == (1, Path("new/sweep.md").read_text())
    assert "The sweep failed" in done.stdout
    assert statuses() == {"v1_model": "regressed", "v2_model": "ok", "gone": "missing"}
    page = Path("new/index.html").read_text()
    assert ">regressed<" in page and ">missing<" in page
    assert len(kbench.compare("base", "new", fail_above=0).failures) == 2

    accept = "[[accept]]\nmodel = '{}'\nreason = 'meant'\n{}\n".format
    tables = accept("v1/model", "cycles = '1M'") + accept("gone", "missing = true")
    Path("suite.toml").write_text(f"models = ['zoo']\n{tables}")
    assert kbench.sweep("suite.toml", baseline="base", output="new").passed
    assert statuses() == {"v1_model": "accepted", "v2_model": "ok", "gone": "accepted"}
    assert kbench.compare("base", "new", fail_above=0, policy="suite.toml").passed
    sweep = kbench.sweep("suite.toml", baseline="base", output="new", fail_weights_above=0)
    assert [line[:26] for line in sweep.failures] == ["v1_model: the weights grew"]
