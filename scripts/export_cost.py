"""Prints each exported example's cycles beside a run's, for docs/reference/figures.md.

python scripts/export_cost.py [MODEL...]    by default, every bundled model
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import kbench
from kbench.model.source import bundled_models

SETUPS = {"coralnpu": "rvv", "kelvin-timed": "kelvin"}


def cells(model: str, target: str, scratch: Path) -> str:
    options: dict[str, Any] = {"target": target, "kernels": SETUPS[target]}
    run = kbench.run(model, output=scratch / "run", **options)
    folder = kbench.export(model, scratch / "export", name="model", **options).folder
    subprocess.run(["make", "-s", "-C", folder, "example.elf"], check=True)
    said = bytearray()
    kbench.sim(folder / "example.elf", target, console=said.extend)
    found = re.fullmatch(rb"outputs: match\ncycles: (\d+)\n", said)
    assert found, said
    return f"{int(found[1]):,} | {int(found[1]) / run.cycles - 1:+.2%}"


if __name__ == "__main__":
    print("| Model |" + "".join(f" `{k}` on `{t}` | Against a run |" for t, k in SETUPS.items()))
    print("|---|" + "--:|--:|" * len(SETUPS))
    with tempfile.TemporaryDirectory() as top:
        for name in sys.argv[1:] or bundled_models():
            row = (cells(name, target, Path(top, target)) for target in SETUPS)
            print(f"| `{Path(name).stem}` | {' | '.join(row)} |", flush=True)
