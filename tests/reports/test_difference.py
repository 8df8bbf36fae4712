"""What a difference says: the speed-up, the changes that matter, and the fast path."""

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from kbench.cli.commands.compare import compare
from kbench.comparison.changes import compare_results
from kbench.reports.html.comparison import comparison_page
from kbench.reports.slow_path import slow_path
from kbench.reports.speedup import speedup
from kbench.result.build_facts import ModelInfo
from kbench.result.record import Fallback, Op
from support.made_results import made, op
from support.terminals import on_terminal


def said(base, new, both=(), **of_new):
    both = {"outputs": "match", **dict(both)}
    return speedup(compare_results(made(cycles=base, **both), made(cycles=new, **both | of_new)))


def sections(base, new):
    page = comparison_page(compare_results(base, new), ["a", "b"])
    return {section.key: section for section in page.sections}


@pytest.mark.parametrize(
    ("base", "new", "phrase", "tone"),
    [
        (1430, 100, "14.3 times faster", "good"),
        (100, 150, "1.50 times slower", "bad"),
        (1000, 999, "Almost the same", ""),
        (1000, 1000, "The same", ""),
        (1000, 0, "Not comparable", ""),
    ],
)
def test_the_factor(base, new, phrase, tone):
    found = said(base, new)
    assert (found.phrase, found.tone) == (phrase, tone)


@pytest.mark.parametrize(
    ("of_new", "reason"),
    [
        ({"measure": "cycles"}, "BASE is counted in ticks and NEW in cycles"),
        ({"outputs": "mismatch"}, "NEW computed wrong outputs"),
        ({"doubts": ("A row is lost.",)}, "the count of NEW is in doubt"),
        ({"timer_hz": 10}, "their timers tick at different rates"),
    ],
)
def test_no_speed_is_claimed(of_new, reason):
    found = said(1430, 100, {"measure": "ticks", "timer_hz": 1000}, **of_new)
    assert found == ("Not comparable", f"Neither can be called faster, since {reason}.", "")


@pytest.mark.parametrize(
    ("both", "of_new", "caveat"),
    [
        ({}, {"outputs": "unchecked"}, "the outputs of NEW were not checked"),
        ({}, {"model": ModelInfo("net", "b" * 64)}, "the models differ"),
        ({}, {"may_be_cut": True}, "the log of NEW may be cut short"),
        ({"measure": "cycles"}, {}, "one sample cannot show the noise"),
    ],
)
def test_a_claim_carries_its_doubts(both, of_new, caveat):
    found = said(200, 100, both, **of_new)
    assert (found.phrase, found.tone) == ("2.00 times faster", "doubt")
    assert found.sentence.endswith(f", but {caveat}.")


def test_noise_is_no_speed_up():
    both = {"measure": "cycles", "iterations": (80, 110, 130)}
    assert said(110, 100, both, iterations=(85, 100, 125)).phrase == "No clear change"


def test_fewer_cycles_at_a_slower_clock_are_not_called_faster():
    assert said(2000, 1000, {"clock_hz": 4e6}, clock_hz=1e6).sentence.startswith(
        "NEW takes 2.00 times fewer instructions than BASE. "
        "BASE takes 500 us at 4 MHz and NEW 1 ms at 1 MHz, if every instruction"
    )


def test_trivial_changes_fold_and_a_great_gain_hides_no_loss():
    before = {"ADD": 100, "CONV_2D": 9_000_000, "MUL": 5000, "PAD": 40, "SUB": 7}
    after = {"ADD": 90, "CONV_2D": 90_000, "MUL": 5500, "PAD": 43, "SUB": 7, "TANH": 1}
    base, new = (made(*(op(*item) for item in side.items())) for side in (before, after))
    new = replace(new, cycles=new.cycles + 20)
    found = sections(base, new)
    assert [row[1:3] for row in found["operators"].grid.texts()[1:]] == [
        ["CONV_2D", "-8,910,000"],
        ["MUL", "+500"],
        ["TANH", "+1"],
    ]
    folded = found["operators-trivial"]
    assert folded.folded
    assert folded.title == "3 operators with little or no change: -7 instructions in all"
    chart = found["changes"].chart
    assert chart.y.labels == ["#1 CONV_2D", "#2 MUL", "3 other operators", "rest of the total"]
    assert sum(bar.x0 + bar.x1 for bar in chart.marks) == new.cycles - base.cycles
    assert "operators-trivial" not in sections(base, replace(new, measure="cycles"))


def test_what_is_outside_the_fast_path_is_counted_once():
    def row(index, kind, cycles, kernel="reference", **fields):
        return Op(index=index, op=kind, cycles=cycles, kernel=kernel, **fields)

    body = row(0, "CONV_2D", 30, declined="it is dilated"), row(1, "ADD", 10, "rvv")
    ops = row(0, "WHILE", 100, children=body * 2), row(1, "CONV_2D", 300, "rvv")
    sentence, grid = slow_path(replace(made(cycles=400, kernels="rvv"), ops=ops), "NEW")
    assert "take 80 instructions in NEW, which is 20.0%" in sentence
    assert grid.texts()[1:] == [
        ["CONV_2D", "60", "it is dilated", "#0/0"],
        ["WHILE", "20", "--kernels rvv offers no kernel for it", "#0"],
    ]
    assert slow_path(made(cycles=9, kernels="reference"), "NEW") is None


def test_with_no_profile_only_the_declined_are_known():
    fallbacks = (Fallback(0, 4, "CONV_2D", "it is dilated"),)
    sentence, grid = slow_path(made(cycles=9, kernels="rvv", fallbacks=fallbacks), "NEW")
    assert "--profile" in sentence
    assert grid.texts()[1:] == [["CONV_2D", "it is dilated", "#4"]]


@pytest.mark.slow
def test_a_person_gets_the_words_and_a_pipe_does_not(tmp_path):
    files = [str(tmp_path / name) for name in ("base.json", "new.json")]
    made(op("ADD", 1430)).save(files[0])
    made(op("ADD", 100) | {"kernel": "reference"}, kernels="rvv").save(files[1])
    shown = "\n".join(on_terminal("compare", *files)[1])
    CliRunner().invoke(compare, [*files, "--format", "markdown", "-o", str(tmp_path / "a.md")])
    for text in (shown, (tmp_path / "a.md").read_text()):
        assert "NEW is 14.3 times faster than BASE" in text
        assert "Outside the fast path" in text
    for form in ("table", "markdown"):
        piped = CliRunner().invoke(compare, [*files, "--format", form]).stdout
        assert "1,430" in piped
        assert "fast" not in piped.replace(str(tmp_path), "")
