import json
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from kbench.comparison.expectation import Expected
from kbench.reports.expectation_layout import expectation_blocks
from kbench.reports.terminal.comparison import format_blocks
from kbench.target.placement import RegionUse
from support import assert_refused, cli, dense_graph, save_model
from support.made_results import made, op

SIMULATED = made(op("CONV_2D", 9000), op("ADD", 1000), op("MUL", 1000), op("RESHAPE", 10))
BOARD = made(
    *(op("CONV_2D", 72000), op("ADD", 2000), op("MUL", 2200), op("RESHAPE", 300)),
    measure="cycles",
    memory=(RegionUse("flash", 9, {".weights": 1}), RegionUse("sram", 9, {".arena": 1})),
)


def shown(found, expected=SIMULATED):
    text = format_blocks(expectation_blocks(Expected("sim.json", expected).beside(found)))
    assert max(map(len, text.splitlines())) <= 80
    return [" ".join(line.split()) for line in text.splitlines()]


def test_an_outlier_is_marked_though_it_is_most_of_the_total():
    lines = shown(BOARD)
    assert lines[0] == "Cycles per instruction, against sim.json"
    assert set(lines) >= {
        "Operator Expected instructions Cycles CPI",
        "0 CONV_2D 9,000 72,000 8.00 slow",
        "1 ADD 1,000 2,000 2.00",
        "3 RESHAPE 10 300 30.0",  # too small to matter
        "CONV_2D 9,000 72,000 8.00 slow",
        "Total 11,010 76,500 6.95",
        "weights in unknown flash",
        "arena in unknown sram",
    }


@pytest.mark.parametrize(
    ("expected", "found", "heading"),
    [
        (SIMULATED, SIMULATED, "Instructions over instructions"),
        (BOARD, SIMULATED, "Instructions over cycles"),
        (SIMULATED, replace(BOARD, runtime="tflm"), "Cycles over instructions"),
        (SIMULATED, replace(BOARD, measure="ticks"), "Ticks per instruction"),
    ],
)
def test_nothing_else_is_called_cpi(expected, found, heading):
    lines = shown(found, expected)
    assert lines[0].startswith(heading)
    assert not any(line.endswith("CPI") for line in lines)


def test_only_flags_that_change_the_code_are_warned_of(caplog):
    expected = replace(SIMULATED, flags=("-O2", "-DITERATIONS=1"))
    shown(replace(BOARD, flags=("-O2", "-DITERATIONS=9", "-DREPEAT=9")), expected)
    assert not caplog.messages
    assert "flags -O2 -Os" in shown(replace(BOARD, flags=("-Os",)), expected)
    assert "differs in flags" in caplog.text


@pytest.mark.slow
def test_run_and_parse_leave_stdout_to_the_json(dense):
    simulated = kbench.run(dense, profile=True)
    simulated.save("sim.json")
    done = cli("run", dense, "--profile", "--repeat=2", "--expect=sim.json", "--json=-")
    assert len(json.loads(done.stdout)["iterations"]) == 2
    assert "Instructions over instructions" in done.stderr
    assert "warning" not in done.stderr

    done = cli("parse", simulated.log, "--measure=cycles", "--expect=sim.json")
    assert "Cycles per instruction" in done.stdout
    assert "only if both ran the same code" in done.stdout
    SIMULATED.save("other.json")
    assert_refused(cli("parse", simulated.log, "--expect=other.json"), 2, "another model")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--profile", "--expect=absent.json"], "absent.json"),
        (["--profile", "--expect=total.json"], "no single operators"),
        (["--profile", "--expect=alike.json"], "another model (net)"),
        (["--expect=alike.json"], "with --profile"),
    ],
)
def test_a_bad_expectation_is_refused_before_the_build(tmp_path, arguments, cause):
    made(cycles=5).save("total.json")
    made(op("FULLY_CONNECTED", 1), op("SOFTMAX", 1)).save("alike.json")
    model = save_model([dense_graph(layers=1)], tmp_path / "model.tflite")
    assert_refused(cli("run", model, *arguments), 2, cause)
    assert not Path("kbench-out").exists()
