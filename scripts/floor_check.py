"""Runs models on each timed core, and prints how near any operator comes to its floor.

python scripts/floor_check.py MODEL... [--only SET-UP]

It exits with 1 if an operator is under its floor.
"""

import argparse
import sys
from typing import Any

import kbench
from kbench.base.errors import InputError
from kbench.reports import floor_grid

_FAR = {"weights_in": "extmem", "timing": ["extmem.wait_states=30"]}
SET_UPS: dict[str, dict[str, Any]] = {
    "scalar": {"target": "coralnpu", "isa": "rv32imf_zicsr_zifencei_zbb"},
    "rvv": {"target": "coralnpu", "kernels": "rvv"},
    "rvv-float": {"target": "coralnpu", "kernels": "rvv", "isa": "rv32imf_zve32f_zbb"},
    "rvv-extmem": {"target": "coralnpu", "kernels": "rvv", **_FAR},
    "vexriscv": {"target": "vexriscv", "timing": ["main_ram.wait_states=30"]},
    "kelvin-reference": {"target": "kelvin-timed"},
    "kelvin": {"target": "kelvin-timed", "kernels": "kelvin"},
    "kelvin-latency": {
        "target": "kelvin-timed",
        "kernels": "kelvin",
        "timing": ["memory.latency=100"],
    },
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--only", action="append", choices=SET_UPS)
    given, under = parser.parse_args(), 0
    print("| Model | Set-up | Operators | Reached by all | By the nearest | Under |")
    print("|---|---|--:|--:|--:|--:|")
    for model in given.models:
        for name in given.only or SET_UPS:
            try:
                result = kbench.run(model, profile=True, **SET_UPS[name])
            except InputError as refusal:
                print(f"{model} on {name}: {refusal}", file=sys.stderr)
                continue
            rows = floor_grid.ranked(result)
            whole = sum(row.floor for row in rows) / sum(row.op.cycles for row in rows)
            nearest = max(rows, key=lambda row: row.reached or 0)
            under += (count := sum(row.above < 0 for row in rows))
            print(
                f"| {result.model and result.model.name} | {name} | {len(rows)} | {whole:.1%} "
                f"| {nearest.reached:.1%} ({nearest.op.op}) | {count} |",
                flush=True,
            )
    return int(under > 0)


if __name__ == "__main__":
    sys.exit(main())
