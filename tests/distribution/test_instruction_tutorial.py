"""Follows the tutorial on a custom instruction, as far as its commands need no Verilog."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import kbench
from support import ROOT, cli

TUTORIAL = (ROOT / "docs/guides/instruction-tutorial.md").read_text()
COMMANDS = re.findall(r"^kbench ((?:run|kernel) .*)", TUTORIAL, re.MULTILINE)


def follow(*commands):
    for command in commands:
        done = cli(*shlex.split(command))
        assert done.returncode == 0, (command, done.stderr)
    return done.stdout


@pytest.mark.slow
def test_the_tutorial_gives_its_figures(shared):
    shutil.copy(shared / "models/micro_speech.tflite", ".")
    plain, depthwise, dense, fast, slow, *_ = COMMANDS
    assert re.search(r"opcode 0x0b\) +84,000", follow(plain, depthwise, dense, fast))
    target = Path("mine/vexriscv-cfu.toml")
    command_table = re.search(r"```toml\n(.*?)```", TUTORIAL, re.DOTALL)[1]
    target.write_text(target.read_text().replace("cycles = 1", "cycles = 4") + command_table)
    follow(slow)

    shown = re.findall(r"(?m)^Steady state +([\d,]+)|^Inference +[\d,]+ +([\d,]+) +\+", TUTORIAL)
    for name, figure in zip(("plain", "fast", "slow"), map("".join, shown), strict=True):
        result = kbench.load(f"{name}.json")
        assert result.outputs == "match"
        assert result.cycles == pytest.approx(int(figure.replace(",", "")), rel=0.03)
