"""`kbench report` of many results or a folder, and Bencher's format."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from kbench.result.build_facts import ModelInfo
from support import dense_graph, save_model
from support.made_history import at, commit


@pytest.fixture
def folder():
    for number, count in ((1, 1000), (2, 1000), (3, 1500)):
        place = Path("out", commit(number)[:7])
        place.mkdir(parents=True)
        at(number, count).save(place / "net.json")
    return Path("out")


def test_a_folder_gives_its_steps_whatever_else_is_there(folder, caplog):
    first, second, _ = sorted(folder.glob("*/net.json"))
    (folder / "settings.json").write_text("// not JSON\n{}")
    (folder / "list.json").write_text("[1]")
    (folder / "cut.json").write_text(first.read_text()[:200])
    os.mkfifo(folder / "pipe.json")
    for _ in range(2):  # each replaces its own file, and none is taken for a result
        kbench.report(folder, format="bencher", output=folder / "bencher.json")
        for name in ("history.txt", "history.md", "history.html", "trace.json"):
            kbench.report(folder, output=folder / name)
    caplog.clear()
    for format in ("table", "markdown", "html"):
        text = kbench.report(folder, format=format)
        assert "History of 3 results over 3 commits" in text
        assert f"{commit(3)[:7]} Change 3" in text and "1 CONV_2D +500" in text
    assert ["cut.json" in message for message in caplog.messages] == [True] * 3
    assert len(kbench.report(folder, format="csv").splitlines()) > 6
    with pytest.raises(kbench.InputError, match="one of the results"):
        kbench.report(folder, format="bencher", output=second)


def test_many_files_give_a_history_only_in_html_and_on_a_terminal(folder):
    files = sorted(folder.glob("*/net.json"))
    assert kbench.report(*files) == "\n".join(map(kbench.report, files))
    assert "History of 3 results" in kbench.report(*files, brief=True)
    assert "History of" not in kbench.report(*files, format="markdown")
    assert "History of" not in kbench.report(*files[:2], format="html")
    assert "History of 3 results" in kbench.report(*files, format="html")


def test_a_folder_with_no_result_is_refused():
    with pytest.raises(kbench.InputError, match="holds no result"):
        kbench.report(".")


def test_the_page_of_a_thousand_results_is_small():
    page = kbench.report(*(at(n, 1000 + n) for n in range(1, 1001)), format="html")
    assert "Only the 100 largest steps" in page and len(page) < 600_000


def bencher(*results):
    return json.loads(kbench.report(*results, format="bencher"))


def test_bencher_has_a_measure_for_each_unit():
    board = at(1, measure="cycles", iterations=(1090, 1100, 1130), arena_bytes=None)
    modelled = at(1, measure="modelled cycles", runner="cyclesim", sections={".text": 8})
    assert bencher(replace(board, runner="serial"), modelled) == {
        "net (serial, builtin, profiled)": {
            "cycles": {"value": 1100, "lower_value": 1090, "upper_value": 1130},
            "faults": {"value": 0},
        },
        "net (cyclesim, builtin, profiled)": {
            "modelled-cycles": {"value": 1100},
            "arena-bytes": {"value": 1000},
            "code-bytes": {"value": 8},
            "weights-bytes": {"value": 0},
            "faults": {"value": 0},
        },
    }


def test_bencher_gets_the_newest_result_and_no_wrong_count(caplog):
    (measures,) = bencher(at(2, 5), at(1)).values()
    assert measures["instructions"] == {"value": 105} and "only the newest" in caplog.text
    assert list(bencher(at(1), at(2, outputs="mismatch")).values()) == [{"faults": {"value": 1}}]


def test_long_names_fit_bencher_and_stay_distinct():
    names = bencher(*(at(1, model=ModelInfo("é" * 600 + end)) for end in "ab"))
    assert len(names) == 2 and all(1000 < len(name.encode()) <= 1024 for name in names)


@pytest.mark.slow
def test_sweeps_in_a_real_repository():
    def sweep_at(subject, layers):
        save_model([dense_graph(layers)], Path("net.tflite"))
        for words in ("init -q", "add net.tflite", f"commit -q --allow-empty -m {subject}"):
            subprocess.run(f"git -c user.name=a -c user.email=a@b {words}".split(), check=True)
        return kbench.sweep("net.tflite", profile=True, output=f"out/{subject}").results["net"]

    _, before, after = sweep_at("start", 2), sweep_at("quiet", 2), sweep_at("deeper", 3)
    text = kbench.report("out", format="markdown")
    assert re.findall(r"Step at \| (.*) \|", text) == [f"{after.provenance.commit[:7]} deeper"]
    assert f"{before.cycles:,} to {after.cycles:,} instructions" in text
    assert "FULLY_CONNECTED (inserted)" in text and "a change of model from" in text
    name = "net on iss (spike, builtin, profiled)"
    assert list(bencher("out/start")) == list(bencher("out/deeper")) == [name]
    # A result with no set-up, as the first release wrote them, joins the same line.
    released = replace(before, setup=None, provenance=None)
    assert list(bencher(released, after)) == [name]
