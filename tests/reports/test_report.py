import csv
import io
import json
import subprocess
import sys

import jsonschema
import pytest
from markdown_it import MarkdownIt

import kbench
from kbench import Op
from kbench.result.type_totals import costliest_types
from support import ROOT, assert_refused, cli
from support.reports import HOSTILE, made_up, nested, with_hostile_explanation

SCHEMA = ROOT / "docs/result.schema.json"


def csv_rows(*results):
    return list(csv.DictReader(io.StringIO(kbench.report(*results, format="csv"))))


def trace(result):
    events = json.loads(kbench.report(result, format="perfetto"))["traceEvents"]
    tracks = [event["args"]["name"] for event in events if event["name"] == "thread_name"]
    return tracks, [(e["name"], e["ts"], e["dur"]) for e in events if e["ph"] == "X"]


def test_csv_counts_nothing_twice_and_loses_no_result():
    rows = csv_rows(nested(), made_up(cycles=2**53 + 1, measure="cycles"))
    assert [(r["result"], r["kind"], r["cycles"], r["macs"], r["measure"]) for r in rows] == [
        ("result (1)", "operator", "1000", "100", "ticks"),
        ("result (1)", "operator", "600", "", "ticks"),
        ("result (1)", "operator", "90", "", "ticks"),
        ("result (2)", "inference", str(2**53 + 1), "", "cycles"),
    ]


@pytest.mark.parametrize("name", [HOSTILE, "+1", "-1", "@SUM(A1)", " =1"])
def test_csv_holds_no_formula(name):
    [row] = csv_rows(made_up([Op(index=0, op=name, cycles=1)], target=name))
    assert row["op"] == row["target"] == f"'{name}"


def test_markdown_keeps_names_as_text():
    text = kbench.report(made_up([Op(index=0, op=HOSTILE, cycles=1234)]), format="markdown")
    page = MarkdownIt().enable("table").render(text)
    assert not [tag for tag in ("<img", "<a ", "<b>", "</script") if tag in page]
    assert page.count("&lt;/b&gt;|%{x}</td>") == 2
    assert "1,234 ticks" in page


def test_trace_nests_and_says_that_it_is_not_time():
    tracks, slices = trace(nested())
    assert ["not time: 1 us = 1 tick" in track for track in tracks] == [True, True]
    assert slices == [
        ("Inference", 0, 1690),
        ("CONV_2D", 0, 1000),
        ("WHILE", 1000, 600),
        ("ADD", 1000, 200),
        ("MUL", 1200, 301),
        ("CONV_2D", 1600, 90),
    ]


def test_trace_uses_the_clock():
    tracks, slices = trace(nested(clock_hz=50e6, measure="instructions"))
    assert "instructions at 50 MHz, if each took one cycle" in tracks[1]
    assert slices[2] == ("WHILE", 20, 12)


def test_frames_of_every_kind_of_result():
    empty, full = made_up(cycles=5).to_dataframe(), nested().to_dataframe()
    assert empty.empty
    assert empty.dtypes.equals(full.dtypes)
    sums = nested(ops_are_types=True).to_dataframe()
    assert set(sums["kind"]) == {"type"}
    assert sums["index"].isna().all()


def test_totals_by_type_give_only_what_is_known():
    ops = [
        Op(index=0, op="ADD", cycles=5, macs=1, samples=(4, 6)),
        Op(index=1, op="MUL", cycles=20, macs=7),
        Op(index=2, op="ADD", cycles=6, macs=2, samples=(6, 6)),
        Op(index=3, op="MUL", cycles=1),
    ]
    assert costliest_types(made_up(ops)) == [("MUL", 2, 21, None, ()), ("ADD", 2, 11, 3, (10, 12))]
    assert costliest_types(made_up(ops, ops_are_types=True))[0].operators is None


@pytest.mark.parametrize("form", ["table", "csv"])
def test_a_count_past_63_bits_is_refused(form):
    with pytest.raises(kbench.InputError, match="past 63 bits"):
        kbench.report(made_up([Op(index=0, op="ADD", cycles=2**63)]), format=form)


def test_the_terminal_loads_neither_pandas_nor_numpy():
    with_hostile_explanation(nested()).save("a.json")
    script = (
        "import sys, kbench, rich, kbench.reports.formats.csv_rows\n"
        "from kbench.reports.terminal.result import print_result\n"
        "print_result(kbench.load('a.json'), rich.get_console())\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pandas", "numpy"} & set(loaded)


@pytest.mark.slow
def test_the_command_takes_the_format_from_the_name(tmp_path):
    nested().save("a.json")
    assert cli("report", "a.json", "-o", "out/a.csv").returncode == 0
    assert (tmp_path / "out/a.csv").read_text() == kbench.report("a.json", format="csv")
    assert "1,690 ticks" in cli("report", "a.json").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a.json -o a.pdf", "give --format"),
        ("a.json --format pdf", "choose from table"),
        ("a.json -o ./a.json", "one of the results"),
        ("newer.json", "upgrade kbench"),
    ],
)
def test_refusals(tmp_path, arguments, words):
    nested().save("a.json")
    (tmp_path / "newer.json").write_text('{"format_version": 2}')
    assert_refused(cli("report", *arguments.split()), 2, words)


def test_the_schema_is_current():
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/result_schema.py"])
    assert json.loads(printed) == json.loads(SCHEMA.read_text()), "run scripts/result_schema.py"


@pytest.mark.slow
def test_results_fit_the_schema(dense, shared):
    schema = json.loads(SCHEMA.read_text())
    results = [kbench.run(dense, profile=True), kbench.parse(shared / "logs/kws.log"), nested()]
    samples = [path.read_text() for path in (ROOT / "tests/data/samples").glob("result-*.json")]
    for text in [*samples, *(result.to_json() for result in results)]:
        jsonschema.validate(json.loads(text), schema)
    with pytest.raises(jsonschema.ValidationError, match="seconds"):
        jsonschema.validate({"format_version": 1, "measure": "seconds", "cycles": 1}, schema)
