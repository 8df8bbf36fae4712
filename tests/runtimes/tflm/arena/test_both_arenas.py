"""Each report that shows an arena shows TFLM's too, and says how that was found."""

import csv

import pytest
from rich.console import Console

import kbench
from kbench.measurement.sources import render
from kbench.reports.formats.markdown_result import format_markdown
from kbench.reports.html.result import result_page
from kbench.reports.summary import facts
from kbench.sweeps.csv_table import format_csv
from kbench.sweeps.overview import format_overview
from kbench.sweeps.rows import Row
from kbench.sweeps.table import print_table
from support import plan_of
from support.made_results import made


def both(needed=1840, source="predicted"):
    return made(
        cycles=1,
        runtime="builtin",
        arena_bytes=32,
        tflm_arena_bytes=needed,
        tflm_arena_source=source,
    )


def test_a_results_reports_name_both():
    lines = dict(facts(both()))
    assert lines["Arena"] == "32 bytes used by the builtin runtime"
    assert lines["TFLM arena"] == "1,840 bytes needed, predicted for its portable kernels"
    assert dict(facts(both(source="measured")))["TFLM arena"] == "1,840 bytes needed, measured"
    assert lines["TFLM arena"] in format_markdown("a", both())
    headlines = {each.label: each.value for each in result_page(both()).headlines}
    assert (headlines["Arena"], headlines["TFLM arena"]) == ("32", "1,840")
    assert "TFLM arena" not in dict(facts(both(None, None)))


def test_a_sweeps_reports_name_both():
    rows = [Row("a", "net", "fast", {}, both(), None)]
    [line] = csv.DictReader(format_csv(rows).splitlines())
    assert (line["tflm_arena_bytes"], line["tflm_arena_source"]) == ("1840", "predicted")
    page = format_overview(rows)
    assert "arena 32 bytes" in page
    assert "TFLM arena 1,840 predicted" in page
    console = Console(record=True, width=120)
    print_table(rows, console)
    assert "32  1,840 predicted" in " ".join(console.export_text().splitlines())


def test_a_comparison_has_it_where_both_sides_found_it_the_same_way():
    assert "TFLM arena, predicted" in kbench.compare(both(), both(2000)).to_json()
    assert "TFLM arena" not in kbench.compare(both(), both(2000, "measured")).to_json()


@pytest.mark.slow
def test_a_run_predicts_it_once_and_keeps_it(shared, monkeypatch):
    model = shared / "cases/models/small_arena.tflite"
    first = kbench.run(model)
    monkeypatch.setattr("kbench.measurement.sources.predict", None)
    for result in (first, kbench.run(model)):
        assert (result.arena_bytes, result.tflm_arena_bytes) == (32, 1840 + 16)
        assert result.tflm_arena_source == "predicted"


def test_the_first_signature_is_predicted_for_the_file_as_it_is(shared):
    model = shared / "cases/models/two_signatures.tflite"
    first, second = (render(plan_of(model, {"signature": name})) for name in ("encode", "decode"))
    assert (first.tflm_arena_bytes, second.tflm_arena_bytes) == (1920 + 16, 1104 + 16)
    assert "model.tflite it is 1,120 bytes" in first.notes[-1]
