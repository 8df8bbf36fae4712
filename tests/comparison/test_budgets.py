"""Budgets, the clock, and quantities as people type them."""

import json
from functools import partial

import pytest

import kbench
from kbench.base import units
from kbench.comparison.budgets import overruns
from kbench.config.options import Gates
from kbench.reports.summary import facts
from support import assert_refused, cli
from support.made_results import made

COUNT, SIZE, PERCENT = (
    partial(parse, "x") for parse in (units.parse_count, units.parse_size, units.parse_percent)
)


@pytest.mark.parametrize(
    ("parse", "good", "bad"),
    [
        (
            COUNT,
            {"40M": 4e7, "1_000": 1000, "1,000": 1000, "4.1m": 4_100_000},
            ["1,5M", "1.5", "M"],
        ),
        (SIZE, {"64KiB": 65536, "1.5 MiB": 3 << 19, "0x100": 256}, ["64K", "64kB", "1M", "-1"]),
        (units.parse_clock, {"50MHz": 5e7, "50e6": 5e7, "50Hz": 50}, ["50", "0MHz", "inf", "e5"]),
        (PERCENT, {"0": 0, "50": 0.5, "12.5 %": 0.125}, ["", "-2", "2,5", "nan", "2x", "1e999"]),
    ],
)
def test_quantities(parse, good, bad):
    assert {text: parse(text) for text in good} == good
    for text in bad:
        with pytest.raises(kbench.InputError, match="give"):
            parse(text)


@pytest.mark.slow
def test_a_run_over_budget_exits_1(dense):
    done = cli("run", dense, "-o", "out", "--max-cycles", "1k", "--clock", "50MHz", "--json", "-")
    result = json.loads(done.stdout)
    assert_refused(done, 1, f"{result['cycles']:,} instructions", "--max-cycles is 1,000")
    assert result["clock_hz"] == 50e6
    exact = ("--max-cycles", result["cycles"], "--max-arena", result["arena_bytes"])
    assert cli("run", "out", *exact).returncode == 0
    assert_refused(cli("run", "out", "--max-arena", result["arena_bytes"] - 1), 1, "the arena")


@pytest.mark.slow
def test_a_log_is_held_to_what_it_can_answer():
    log = '"Event","Tag","Ticks"\n0,ADD,950\n'
    done = cli("parse", "-", "--max-cycles", 949, "--clock", "1kHz", input=log)
    assert_refused(done, 1, "950 ticks")
    assert "950 ms per inference at 1 kHz, if the log's timer" in done.stdout
    assert_refused(cli("parse", "-", "--max-arena", "1MiB", input=log), 2, "cannot be checked")


def test_code_and_weights_have_budgets():
    result = made(sections={".text": 900, ".rodata": 100, ".weights": 500})
    assert overruns(result, Gates(max_code=1000, max_weights=500)) == []
    assert overruns(result, Gates(max_code=999, max_weights=499)) == [
        "the code takes 1,000 bytes, and --max-code is 999",
        "the weights take 500 bytes, and --max-weights is 499",
    ]
    with pytest.raises(kbench.InputError, match="--max-code cannot be checked"):
        overruns(made(sections={}), Gates(max_code=1))


@pytest.mark.parametrize(("least", "works"), [(1840, 1840), (None, 2864)])
def test_a_librarys_arena_is_held_to_what_works(least, works):
    result = made(
        arena_bytes=1116, arena_size=2864, tflm_arena_bytes=least, tools={"tflm-library": "0"}
    )
    assert overruns(result, Gates(max_arena=works)) == []
    [overrun] = overruns(result, Gates(max_arena=works - 1))
    assert f"{works:,} bytes" in overrun


def test_a_time_says_what_it_assumes():
    def time(measure):
        return dict(facts(made(cycles=40_184_616, clock_hz=50e6, measure=measure)))["Time"]

    assert time("cycles") == "803.7 ms per inference at 50 MHz"
    assert "if every instruction took one cycle" in time("instructions")
