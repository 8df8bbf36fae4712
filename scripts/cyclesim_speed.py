"""Measures the cycle simulator against Spike, as the table in docs/cyclesim.md.

python scripts/cyclesim_speed.py

Each figure is the difference between a long and a short run, so start-up is no part of it.
"""

import tempfile
import time
from pathlib import Path
from typing import Any

import kbench

REPEATS = 3
SHORT, LONG = 1, 6

# Spike's target with Coral NPU's timing, so that all of them run one image.
TARGET = """
base = "iss"
timing = "coralnpu"

[[memory]]
name = "ram"
origin = 0x8000_0000
size = 0x400_0000
tightly_coupled = true
"""


def seconds(image: kbench.Image, **options: Any) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        kbench.run(image, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def main(folder: Path) -> None:
    (folder / "timed.toml").write_text(TARGET)
    short, long = (
        kbench.build(
            "resnet", target=folder / "timed.toml", profile=True, repeat=n, output=folder / str(n)
        )
        for n in (SHORT, LONG)
    )
    instructions = kbench.run(short, runner="spike").cycles * (LONG - SHORT)
    runs: dict[str, dict[str, Any]] = {
        "Spike": {"runner": "spike"},
        "cyclesim, timing on": {"runner": "cyclesim"},
        "cyclesim with `--explain`": {"runner": "cyclesim", "explain": True},
    }
    print("| Simulator | Million instructions a second | Of Spike's |\n|---|--:|--:|")
    speeds = []
    for name, options in runs.items():
        speeds.append(instructions / (seconds(long, **options) - seconds(short, **options)))
        print(f"| {name} | {speeds[-1] / 1e6:.0f} | {speeds[-1] / speeds[0]:.0%} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
