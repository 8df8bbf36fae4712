"""The files, the table and the gate of a sweep, from results with chosen numbers."""

import csv
import io
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from rich.console import Console

import kbench
from kbench.base.errors import InputError
from kbench.comparison.limits import Limits
from kbench.comparison.policy import Policy
from kbench.sweeps.gate import failure_lines, gate_rows, outcome_of
from kbench.sweeps.rows import Row
from kbench.sweeps.sweep import write_outputs
from kbench.sweeps.table import print_table
from support.made_results import made, op

LIMITS = Limits(total=Fraction(2, 100))
ODD = '=[red]<img src="x">&\x1b'


def row(name, cycles=1000, budget=(), **fields):
    result = made(op("ADD", cycles), **fields)
    return Row(name, "net", name, {"opt": "2"}, result, None, budget)


def failed(name, reason="it hung"):
    return Row(name, "net", name, {}, None, reason)


def records(folder):
    return list(csv.DictReader(io.StringIO((folder / "sweep.csv").read_text())))


def table(rows):
    console = Console(file=io.StringIO(), width=20)
    print_table(rows, console)
    return console.file.getvalue()


def test_the_csv_has_a_row_for_each_run_with_its_measure(tmp_path):
    write_outputs([row("a", 2**53 + 1), row("b", measure="cycles"), failed("c")], tmp_path)
    assert [(r["cycles"], r["measure"], r["status"], r["reason"]) for r in records(tmp_path)] == [
        (str(2**53 + 1), "instructions", "ok", ""),
        ("1000", "cycles", "ok", ""),
        ("", "", "failed", "it hung"),
    ]


def test_each_measure_has_its_own_plot_and_wrong_outputs_are_in_none(tmp_path):
    rows = [row("a"), row("b", measure="cycles"), row("c", outputs="mismatch"), row("d", 0)]
    write_outputs(rows, tmp_path)
    page = (tmp_path / "index.html").read_text()
    charts = re.findall(r'<script type="application/json">(.*?)</script>', page)
    assert [[dot["link"] for dot in json.loads(chart)["marks"]] for chart in charts] == [
        ["reports/a.html"],
        ["reports/b.html"],
    ]
    assert "no arena figure: 2." in page
    assert all((tmp_path / link).is_file() for link in re.findall(r'<a href="(.*?)"', page))


def test_an_overview_with_no_plot_asks_for_no_script(tmp_path):
    write_outputs([failed("a")], tmp_path)
    assert "<script src" not in (tmp_path / "index.html").read_text()


def test_no_colour_stands_for_two_configurations(tmp_path):
    for configurations, has_legend in ((7, True), (8, False)):
        write_outputs([row(f"c{n}") for n in range(configurations)], tmp_path)
        assert ('class="legend"' in (tmp_path / "index.html").read_text()) == has_legend


def test_a_report_is_small_and_follows_its_result(tmp_path):
    report = tmp_path / "reports/a.html"
    write_outputs([row("a")], tmp_path)
    first = report.stat()
    assert first.st_size < 100_000
    (tmp_path / "reports/d3.min.js").unlink()
    write_outputs([row("a")], tmp_path)
    assert report.stat().st_mtime_ns == first.st_mtime_ns
    assert (tmp_path / "reports/d3.min.js").is_file()
    write_outputs([row("a", 4321)], tmp_path)
    assert "4,321" in report.read_text()
    write_outputs([failed("a")], tmp_path)
    assert not report.exists()


def test_names_stay_text(tmp_path):
    rows = [Row("a", ODD, ODD, {ODD: ODD}, made(op("ADD", 5)), None), failed("b", ODD)]
    write_outputs(rows, tmp_path)
    assert "<img" not in (tmp_path / "index.html").read_text()
    assert records(tmp_path)[0]["model"].startswith("'=")
    assert "<img" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
    assert "[red]" in table(rows)
    assert "\x1b" not in table(rows)


def test_a_narrow_terminal_cuts_no_count():
    shown = table([row("a", 123_456_789_012), failed("b")])
    assert "123,456,789,012  instructions" in shown
    assert "b: it hung" in shown


def test_the_gate_gives_one_line_for_each_failure(tmp_path):
    base = {f"{name}.json": row(name).result for name in ("same", "slow", "unlike", "wrong")}
    base["hung.json"] = base["same.json"]
    bad = [row("slow", 1021), row("unlike", measure="cycles"), row("wrong", outputs="mismatch")]
    bad += [row("big", budget=("too big",)), failed("hung")]
    rows = gate_rows([row("same", 1020), row("new"), *bad], base, Policy(LIMITS))
    write_outputs(rows, tmp_path)
    statuses = ["ok", "ok", "regressed", "not gated", "mismatch", "over budget", "failed"]
    assert [record["status"] for record in records(tmp_path)] == statuses
    lines = failure_lines(outcome_of(rows))
    assert [line.partition(":")[0] for line in lines] == [each.name for each in bad]
    junit = ElementTree.parse(tmp_path / "junit.xml").getroot()
    # The attributes that xUnit's junit-10.xsd requires, and none that it forbids.
    assert junit.attrib.keys() == {"name", "tests", "failures", "errors"}
    assert {frozenset(suite.attrib) for suite in junit} == {frozenset([*junit.attrib, "skipped"])}
    assert junit.get("failures") == "5"
    assert sum(int(suite.get("skipped")) for suite in junit) == 2


def test_a_baseline_that_could_never_fail_is_refused(tmp_path):
    base = tmp_path / "base"
    base.mkdir()
    with pytest.raises(InputError, match="no result"):
        kbench.sweep("ad", output=tmp_path / "new", baseline=base)
    (base / "ad.json").write_text("{")
    with pytest.raises(InputError, match="not a whole JSON"):
        kbench.sweep("ad", output=tmp_path / "new", baseline=base)
    with pytest.raises(InputError, match="own --baseline"):
        kbench.sweep("ad", output=tmp_path, baseline=tmp_path)
