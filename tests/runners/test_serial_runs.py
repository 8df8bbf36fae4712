"""Whole runs over the virtual board's pty, through the same code as a real board."""

import logging
import threading
from pathlib import Path

import pytest

import kbench
from support import assert_refused, cli, dense_graph, rebuild, save_model, wait_until
from support.virtual_board import board

pytestmark = pytest.mark.slow

SECOND_LAYER = "void Op1() { "


@pytest.fixture(autouse=True)
def _renode(tool):
    tool("renode")


@pytest.mark.parametrize("target", ["fpga", "asic"])
def test_a_full_profile_comes_over_the_link(target):
    image = kbench.build("soundstream", profile=True, target=target)
    with board(target, image=image.folder) as running:
        result = kbench.run(image, port=running.port)
    assert (result.outputs, result.runner, result.measure) == ("match", "serial", "instructions")
    assert result.clock_hz is None
    on_spike = kbench.run("soundstream", profile=True)
    assert [op.op for op in result.ops] == [op.op for op in on_spike.ops]
    for op, expected in zip(result.ops, on_spike.ops, strict=True):
        assert op.cycles == pytest.approx(expected.cycles, rel=0.005)


@pytest.mark.parametrize("target", ["fpga", "one_core.toml"])
def test_one_board_runs_model_after_model(dense, target, tmp_path, caplog):
    Path("one_core.toml").write_text('base = "iss"\nrunner = "serial"\nloader.origin = 0x2000_0000')
    caplog.set_level(logging.INFO, "kbench")

    def run(model, **options):
        result = kbench.run(model, profile=True, target=target, port=running.port, **options)
        [step] = [r.message for r in caplog.records if "after sending" in r.message]
        caplog.clear()
        assert result.outputs == "match"
        return len(result.ops), int(step.split()[3])

    other = save_model([dense_graph(layers=5, width=24)], tmp_path / "other.tflite")
    broken = kbench.build(dense, profile=True, target=target, output="broken")
    rebuild(broken, "model.cc", SECOND_LAYER, SECOND_LAYER + 'asm volatile(".word 0"); ')
    with board(target) as running:
        operators, sent = run(dense)
        assert (operators, sent > 8) == (3, True)
        assert run(other)[0] == 6
        assert run(other)[1] <= 1  # only what the last run wrote over
        trapped = cli("run", broken.folder, "--port", running.port)
        assert_refused(trapped, 3, "illegal instruction", "operator 1 (FULLY_CONNECTED)")
        assert run(dense)[0] == 3


def test_a_hang_names_its_operator_and_the_relay_takes_the_next_model(dense):
    hung = kbench.build(dense, profile=True, target="fpga", output="hung")
    rebuild(hung, "model.cc", SECOND_LAYER, SECOND_LAYER + 'for (;;) asm volatile(""); ')
    with board("fpga", image=hung.folder) as running:
        done = cli("run", hung.folder, "--port", running.port, "--timeout", 3)
        assert_refused(done, 3, "stopped after 3 s", "operator 1")
        assert kbench.run(dense, target="fpga", port=running.port).outputs == "match"


def test_manual_loading_waits_for_the_reset(dense):
    image = kbench.build(dense, profile=True, target="coralnpu-fpga")
    with board("coralnpu-fpga", image=image.folder) as running:

        def press_reset():
            wait_until(lambda: any(image.folder.glob("runs/*/console.log")))
            running.reset()

        threading.Thread(target=press_reset, daemon=True).start()
        result = kbench.run(image, port=running.port, load="manual")
    assert (result.outputs, len(result.ops), result.clock_hz) == ("match", 3, None)
