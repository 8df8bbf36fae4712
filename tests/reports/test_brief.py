"""What a terminal shows of a result, and that a pipe still gets all of it."""

from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from kbench import Op
from kbench.result.record import ProfilerCost
from support import cli
from support.reports import HOSTILE, made_up, nested, with_floors, with_hostile_explanation
from support.terminals import on_terminal

MANY = [Op(index=n, op=("ADD", "MUL")[n % 2], cycles=1000 + n) for n in range(100)]


def brief(result):
    return " ".join(kbench.report(result, brief=True).split())


@pytest.mark.slow
def test_a_log_fits_a_screen_and_a_pipe_or_all_gets_every_row():
    Path("a.log").write_text(
        "".join(f"OP{op.index} took {op.cycles} ticks (0 ms).\n" for op in MANY)
    )
    status, lines = on_terminal("parse", "a.log", "--json", "a.json", "--max-cycles", "5")
    assert status == 1
    assert len(lines) <= 24
    assert lines[1].split() == ["Inference", "104,950", "ticks"]
    rows = [line.split()[:3] for line in lines]
    assert rows[rows.index(["#", "Operator", "Ticks"]) + 1] == ["99", "OP99", "1,099"]
    assert ["95", "others", f"{sum(op.cycles for op in MANY[:95]):,}"] in rows
    assert any(line.startswith("Failed") for line in lines)
    assert on_terminal("report", "a.json") == (0, lines)
    piped = cli("parse", "a.log").stdout.splitlines()
    assert len(piped) > len(MANY)
    assert on_terminal("parse", "a.log", "--all") == (0, piped)
    assert on_terminal("report", "a.json", "--all")[1] == kbench.report("a.json").splitlines()
    coloured = cli("parse", "a.log", env={"FORCE_COLOR": "1"}).stdout
    assert len(coloured.splitlines()) == len(piped)


@pytest.mark.slow
def test_a_run_and_a_program_lead_with_their_counts(dense):
    image = kbench.build(dense, target="kelvin-timed", profile=True)
    status, lines = on_terminal("run", image.folder, "--explain", "--json", "a.json")
    result = kbench.load("a.json")
    assert status == 0
    assert lines[1].endswith(f" {result.cycles:,} modelled cycles")
    assert max(map(len, lines)) <= 80
    assert "Instruction mix" not in lines
    whole, why = kbench.report(result, op=1), result.ops[1].explanation
    for fact in ("Floor", "Busy", f"{why.lines[0].line}", why.loops[0].instructions[0].text):
        assert fact in whole
    assert "--explain" not in whole
    sim = "sim", image.elf, "--target", "kelvin-timed", "--json", "b.json", "--print", "0x0"
    status, lines = on_terminal(*sim, stream="stderr")
    total = f"{kbench.load('b.json').cycles:,} modelled cycles"
    assert (status, next(s for s in lines if total in s).split()[0]) == (0, "Total")
    assert any(line.startswith("--all shows") for line in lines)


def test_no_warning_is_folded():
    ops = list(MANY)
    ops[2] = replace(ops[2], kernel="reference", declined="its scale is odd")
    ops[4] = replace(ops[4], kernel="reference", declined="its scale is odd", floor_cycles=9999)
    warnings = {
        "outputs": "mismatch",
        "outputs_reason": "byte 3 differs",
        "notes": ("The log ends early.",),
        "shortfalls": ("it is over its budget",),
        "profiler_cost": ProfilerCost(80, 40),
        "first_cycles": 500_000,
        "log": "/some/console.log",
    }
    text = brief(made_up(ops, "instructions", clock_hz=1e6, runner="spike", **warnings))
    for said in (
        "mismatch: byte 3 differs",
        "The log ends early.",
        "Failed it is over its budget",
        "ADD #2, #4 fell back: its scale is odd",
        "shapes call for: #4.",
        "not subtracted",
        "First inference 500,000",
        "/some/console.log",
        "if every instruction took one cycle",
        "Spike counts instructions, not cycles",
    ):
        assert said in text


def test_what_is_costly_inside_an_operator_is_shown_and_counted_once():
    inside = Op(index=0, op="TANH", cycles=10), Op(index=1, op="CONV_2D", cycles=90_000)
    text = brief(made_up([*MANY, Op(index=100, op="IF", cycles=95_050, children=inside)]))
    assert "100 IF 95,050 47.5% 100/1 CONV_2D 90,000 45.0% 99 MUL" in text
    assert f"96 others {sum(op.cycles for op in MANY[:96]):,}" in text
    assert "TANH" not in text


def test_a_few_operators_are_all_shown_in_order():
    assert "0 CONV_2D 1,000 59.2% 10.0 1 WHILE 600 35.5% 1/0 ADD 200" in brief(nested())


def test_sums_by_type_are_not_numbered():
    text = brief(made_up(MANY[:2], ops_are_types=True))
    assert "Type Ticks Share ADD 1,000" in text
    assert "--op" not in text


@pytest.mark.parametrize(
    "result",
    [
        made_up(),
        made_up([Op(index=0, op="ADD", cycles=0)]),
        made_up([replace(op, name=f"\x1b[2J{HOSTILE}" * 3) for op in MANY]),
        with_floors(),
        with_hostile_explanation(made_up(cycles=700)),
    ],
)
def test_odd_results_stay_within_the_screen(result, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    texts = [kbench.report(result, brief=True)]
    texts += [kbench.report(result, op=0)] if result.ops else []
    for text in texts:
        assert "\x1b" not in text
        assert max(map(len, text.splitlines())) <= 80


def test_the_profilers_cost_counts_each_visit_to_a_region():
    region = Op(index=0, op="region inner", cycles=9000, entries=100)
    ops = [Op(index=0, op="ADD", cycles=20_000, children=(region,))]
    text = kbench.report(made_up(ops, profiler_cost=ProfilerCost(80, 40)))
    assert "8,080 ticks for 1 operator and 100 region visits" in text
