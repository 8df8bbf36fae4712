"""Prints what Kelvin's kernels take, and gain on upstream's, for docs/reference/figures.md.

python scripts/kelvin_gain.py MODEL...
"""

import csv
import statistics
import sys
import tempfile
from pathlib import Path

import kbench

UPSTREAM = Path(__file__).resolve().parents[1] / "rtl/kelvin/upstream_kernels.csv"


def row(model: str, folder: str) -> str:
    whole, profiled = (
        kbench.run(
            model,
            target="kelvin-timed",
            kernels="kelvin",
            iterations=1,
            profile=profile,
            output=folder,
        )
        for profile in (False, True)
    )
    assert whole.outputs == profiled.outputs == "match"
    name = Path(model).stem
    gains = [
        int(layer["modelled_cycles"]) / profiled.ops[int(layer["index"])].cycles
        for layer in csv.DictReader(UPSTREAM.read_text().splitlines())
        if layer["model"] == name
    ]
    figures = f"{min(gains):.1f} | {statistics.median(gains):.1f}" if gains else "|"
    return f"| `{name}` | {whole.cycles:,} | {len(gains)} | {figures} |"


if __name__ == "__main__":
    print(
        "| Model | Modelled cycles | Layers compared with upstream "
        "| Least gain on it | Median gain |"
    )
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for each in sys.argv[1:]:
            print(row(each, scratch), flush=True)
