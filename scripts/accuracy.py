"""Prints how close kbench's counts are to real TFLM's, as the tables in the docs.

    python scripts/accuracy.py MODELS_FOLDER BASELINE.csv

The baseline has the columns model, index, op and instructions, and a TOTAL row for each model.
With KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE set, it measures the tflm runtime.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import kbench

LARGE_MODEL = 1_000_000
LARGE_SHARE = 0.05


def table_row(model: Path, name: str, baseline: pd.DataFrame) -> str | None:
    total = baseline.loc[baseline["op"] == "TOTAL", "instructions"].tolist()[0]
    if total <= LARGE_MODEL:
        return None
    with tempfile.TemporaryDirectory() as folder:
        try:
            result = kbench.run(model, profile=True, output=folder)
        except kbench.InputError as error:
            print(f"left out: {error}", file=sys.stderr)
            return None
    counts = baseline.loc[baseline["op"] != "TOTAL", "instructions"].tolist()
    errors = [
        (op.cycles / count - 1, f"{op.index} {op.op}")
        for op, count in zip(result.ops, counts, strict=True)
        if count > LARGE_SHARE * total
    ]
    worst, operator = max(errors, key=lambda pair: abs(pair[0]))
    return (
        f"| `{name.removesuffix('.tflite')}` | {total:,} | {result.cycles:,} "
        f"| {result.cycles / total - 1:+.1%} | {worst:+.1%} ({operator}) | {result.outputs} |"
    )


def main(models: Path, baseline: Path) -> None:
    print("| Model | TFLM | kbench | Total | Worst operator above 5% | Outputs |")
    print("|---|--:|--:|--:|---|---|")
    for name, rows in pd.read_csv(baseline).groupby("model"):
        if row := table_row(models / str(name), str(name), rows):
            print(row, flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
