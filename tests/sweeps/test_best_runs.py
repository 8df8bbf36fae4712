"""The best run of each model, and the charts that tell a sweep's runs apart."""

from dataclasses import replace

from kbench.sweeps.overview import format_overview
from kbench.sweeps.plots import ranked_runs, speed_against_memory
from kbench.sweeps.ranking import rankings
from kbench.sweeps.rows import Row
from support.made_results import made


def run(name, cycles, model="net", **fields):
    return Row(name, model, name, {}, made(cycles=cycles, **fields), None)


def best(*rows):
    return [[row.name for row in ranking.best] for ranking in rankings(rows)]


def test_a_run_that_went_wrong_is_never_the_best():
    wrong = [
        run("mismatch", 1, outputs="mismatch"),
        run("doubted", 2, doubts=("a row is lost",)),
        run("no count", 0),
        replace(run("failed", 3), failure="it hung"),
        replace(run("large", 4), budget_failures=("the arena is too large",)),
    ]
    assert best(*wrong, run("slow", 900), run("fast", 800)) == [["fast"]]
    assert best(*wrong) == []


def test_only_runs_of_the_same_work_in_one_measure_compete():
    rows = [run("a", 9), run("b", 8), run("c", 8)]
    rows += [run("d", 2, measure="cycles"), run("e", 3, measure="cycles")]
    rows += [run("other", 1, model="other"), replace(run("part", 1), options={"only": "3"})]
    rows.append(replace(run("decoder", 1), options={"signature": "decode"}))
    assert best(*rows) == [["b", "c"], ["d"]]


def test_time_decides_between_clocks():
    rows = [run("few", 1000, clock_hz=1e6), run("quick", 3000, clock_hz=4e6)]
    assert best(*rows) == [["quick"]]
    [section] = ranked_runs(rankings(rows))
    assert [(bar.x1, bar.after) for bar in section.chart.marks] == [(0.75, "750 us"), (1, "1 ms")]
    assert best(rows[1], run("no clock", 1000)) == [["no clock"]]


def test_a_lead_within_the_noise_is_called_so():
    first = run("a", 100, measure="cycles", iterations=(90, 100, 110))
    near = run("b", 101, measure="cycles", iterations=(91, 101, 109))
    far = run("b", 150, measure="cycles", iterations=(149, 150, 151))
    assert "The next is b, within the noise." in format_overview([first, near])
    assert "The next is b, at +50.0%." in format_overview([first, far])


def test_a_plot_has_one_measure_and_no_wrong_outputs():
    rows = [
        run("a", 9),
        run("b", 9, measure="cycles"),
        run("c", 5, outputs="mismatch"),
        run("d", 0),
    ]
    plot = speed_against_memory(rows, "instructions", ())
    assert [dot.link for dot in plot.chart.marks] == ["reports/a.html"]
    assert "no arena figure: 2." in plot.caption


def test_no_point_hides_another():
    rows = [run("near", 1001), run("best", 1000), run("far", 9000), run("b", 90, model="other")]
    dots = speed_against_memory(rows, "instructions", {"best"}).chart.marks
    assert [(dot.y, dot.symbol, dot.label) for dot in dots] == [
        (1000, "circle", "net +1"),
        (90, "square", ""),
        (9000, "circle", ""),
    ]
    assert dots[0].hover.endswith("Also here: net, near")


def test_points_are_labelled_where_the_colours_run_out():
    rows = [run(f"kernels=k{n} opt=2", 10**n) for n in range(8)]
    dots = speed_against_memory(rows, "instructions", ()).chart.marks
    assert [dot.label for dot in dots] == [f"k{n} opt=2" for n in range(8)]
