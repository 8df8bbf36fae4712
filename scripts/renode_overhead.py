"""Measures what kbench adds to Renode, for docs/reference/figures.md.

    python scripts/renode_overhead.py [MODEL]

"Bare" is Renode running the same image to its halt, with the log instructions doing nothing.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import kbench
from kbench.base.processes import output_of
from kbench.runners.renode.runner import ARGUMENTS, environment
from kbench.tools.search import require

REPEATS = 3
BARE_HOOKS = """
import System, time
cpu, ended = self.Machine["sysbus.cpu"], []
def halt(opcode):
    ended.append(opcode)
    cpu.IsHalted = True
cpu.InstallCustomInstruction("011110000000sssss0mm000001110111", lambda opcode: None)
cpu.InstallCustomInstruction(format(0x26000077, "032b"), lambda opcode: None)
cpu.InstallCustomInstruction(format(0x08000073, "032b"), halt)
def mc_drive():
    monitor.Parse("start")
    while not ended:
        time.sleep(0.02)
    System.Environment.Exit(10)
"""


def seconds(
    command: Sequence[str | Path], folder: Path, env: Mapping[str, str], expected: int
) -> float:
    start = time.perf_counter()
    status, output = output_of(command, folder, env)
    if status != expected:
        raise subprocess.CalledProcessError(status, command, output)
    return time.perf_counter() - start


def main(model: str = "soundstream") -> None:
    renode = require("renode")
    with tempfile.TemporaryDirectory() as scratch:
        image = kbench.build(model, target="kelvin", profile=True, output=Path(scratch, "out"))
        folder = Path(str(kbench.run(image).log)).parent
        (folder / "hooks.py").write_text(BARE_HOOKS)
        env = {**renode.env, **environment(scratch)}
        whole: list[str | Path] = [sys.executable, "-m", "kbench", "run", image.folder]
        pairs = [
            (seconds([renode.path, *ARGUMENTS], folder, env, 10), seconds(whole, folder, {}, 0))
            for _ in range(REPEATS)
        ]
    for bare, ours in pairs:
        print(f"bare Renode {bare:.2f} s, kbench run {ours:.2f} s")
    print(f"kbench adds {statistics.median(ours - bare for bare, ours in pairs):.2f} s (median)")


if __name__ == "__main__":
    main(*sys.argv[1:])
