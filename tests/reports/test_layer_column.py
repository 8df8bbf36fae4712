"""Layers' names in results and reports."""

import csv
import io
import json

import pytest

import kbench
from kbench.reports.terminal.comparison import format_table
from kbench.result.record import TensorInfo
from support.made_results import made

LONG = "encoder/" + "a_very_long_name_" * 6


def layer(name, cycles):
    output = TensorInfo(f"sequential/{name}/Relu;sequential/{name}/BiasAdd", "int8", (1, 8))
    return {"op": "FULLY_CONNECTED", "cycles": cycles, "macs": 64, "outputs": (output,)}


@pytest.fixture
def saved(tmp_path):
    def save(name="head", cycles=900, **fields):
        path = tmp_path / f"{cycles}.json"
        made(layer(name, cycles) | fields).save(path)
        return path

    return save


def test_a_result_stored_without_names_has_them(saved):
    path = saved()
    stored = json.loads(path.read_text())
    assert stored["ops"][0].pop("name") == "head"
    path.write_text(json.dumps(stored))
    assert kbench.load(path).ops[0].name == "head"


def test_the_layer_is_the_last_column_of_a_frame_and_of_a_csv(saved):
    paths = [saved(), saved(cycles=5, weights_in={"dtcm": 64})]
    frame = kbench.load(paths[1]).to_dataframe()
    assert (frame.columns[-1], list(frame["layer"])) == ("layer", ["head"])
    titles, *rows = csv.reader(io.StringIO(kbench.report(*paths, format="csv")))
    assert [row[-1] for row in (titles, *rows)] == ["layer", "head", "head"]


def test_markdown_and_perfetto_name_the_layer(saved):
    assert "| head |" in kbench.report(saved(), format="markdown")
    events = json.loads(kbench.report(saved(), format="perfetto"))["traceEvents"]
    assert (events[-1]["name"], events[-1]["args"]["layer"]) == ("FULLY_CONNECTED", "head")


def test_the_terminal_keeps_its_columns_and_its_width(saved):
    def lines(name):
        return kbench.report(saved(name), format="table").splitlines()

    plain, short, long = lines("tf.nn.relu"), lines("head"), lines(LONG)
    at = next(n for n, line in enumerate(plain) if "FULLY_CONNECTED" in line)
    assert (short[at - 1], short[at]) == (f"{plain[at - 1]} Layer", f"{plain[at]} head")
    assert long[: at + 1] == plain[: at + 1]
    assert "".join(line.strip() for line in long[at + 1 : at + 3]) == f"layer {LONG}"
    assert max(map(len, long)) <= 80


@pytest.mark.parametrize("name", ["head", LONG])
def test_a_comparison_names_the_layer(saved, name):

    text = format_table(kbench.compare(saved(name), saved(name, 1000)))
    assert name in "".join(text.split())
    assert max(map(len, text.splitlines())) <= 80
