"""The files, the table and the gate of a sweep, from results with chosen numbers."""

import csv
import io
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


def test_every_link_of_an_overview_leads_to_a_file(tmp_path):
    write_outputs([row("a"), row("b", 900), row("c", outputs="mismatch"), failed("d")], tmp_path)
    links = re.findall(r'<a href="(reports/.*?)"', (tmp_path / "index.html").read_text())
    assert links == [f"reports/{name}.html" for name in "babc"]
    assert all((tmp_path / link).is_file() for link in links)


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


def test_times_are_in_last_columns_and_say_what_they_assume(tmp_path):
    rows = [row("a", 1_500_000, clock_hz=1e8), row("b"), failed("c")]
    write_outputs(rows, tmp_path)
    ends = [list(record.items())[-2:] for record in records(tmp_path)]
    assert ends[0] == [("clock_hz", "100000000"), ("seconds", "0.015")]
    assert ends[1] == ends[2] == [("clock_hz", ""), ("seconds", "")]
    markdown, page = ((tmp_path / name).read_text() for name in ("sweep.md", "index.html"))
    assert "| ok | 15 ms | 100 MHz |" in markdown
    assert "15 ms at 100 MHz" in page
    assert re.search(r"ok +15 ms +100 MHz", table(rows))
    for text in (markdown, page, table(rows)):
        assert "if every instruction took one cycle" in text
    assert "Time" not in table(rows[1:])


def test_a_report_is_made_again_when_its_title_changes(tmp_path):
    for label in ("opt=2", "opt=2 seed=1"):
        write_outputs([Row("a", "v1/net", label, {}, made(op("ADD", 5)), None)], tmp_path)
        assert f"<title>v1/net, {label} ·" in (tmp_path / "reports/a.html").read_text()


def test_plotly_is_removed_from_an_old_folder_once_no_page_needs_it(tmp_path):
    (reports := tmp_path / "reports").mkdir()
    plotly, old_page = reports / "plotly.min.js", '<script src="plotly.min.js"></script>'
    plotly.write_text("/**\n* plotly.js v4.4.0\n")
    for name in ("a.html", "mine.html"):
        (reports / name).write_text(f"<!-- {'0' * 64} -->\n{old_page}")
    write_outputs([row("a")], tmp_path)
    assert plotly.exists()
    (reports / "mine.html").unlink()
    write_outputs([row("a")], tmp_path)
    assert sorted(path.name for path in reports.iterdir()) == ["a.html", "d3.min.js"]
    plotly.write_text("the user's own")
    write_outputs([row("a")], tmp_path)
    assert plotly.exists()
