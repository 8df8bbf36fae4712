"""Prints what the vector kernels gain, for docs/reference/figures.md.

python scripts/rvv_gain.py MODEL...
"""

import sys
import tempfile
from pathlib import Path

import kbench


def row(model: str, folder: str) -> str:
    slow, fast = (
        kbench.run(model, target="coralnpu", iterations=1, kernels=kernels, output=folder)
        for kernels in ("reference", "rvv")
    )
    counted = kbench.run(model, isa="rv32im_zve32x", iterations=1, kernels="rvv", output=folder)
    assert fast.outputs == counted.outputs == "match"
    cost = sum(fast.sections[name] - slow.sections[name] for name in (".weights", ".rodata"))
    return (
        f"| `{Path(model).stem}` | {fast.cycles:,} "
        f"| {slow.cycles / fast.cycles:.1f} | {counted.cycles:,} | {cost:+,} |"
    )


if __name__ == "__main__":
    print("| Model | `rvv` cycles | Gain on `reference` | `rvv` instructions | Constant bytes |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:]:
            print(row(name, scratch), flush=True)
