"""Prints how close kbench's counts are to real TFLM's, for docs/reference/figures.md.

    python scripts/accuracy.py MODELS_FOLDER BASELINE.csv [MODELS_FOLDER BASELINE.csv]...

A baseline has the columns model, index, op and instructions, and a TOTAL row for each model.
With KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE set, it measures the tflm runtime.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import kbench

LEAST_MODEL = 100_000
LEAST_OPERATOR = 10_000


def table_row(model: Path, name: str, baseline: pd.DataFrame) -> str | None:
    total = baseline.loc[baseline["op"] == "TOTAL", "instructions"].tolist()[0]
    if total <= LEAST_MODEL:
        return None
    with tempfile.TemporaryDirectory() as folder:
        result = kbench.run(model, profile=True, output=folder)
    counts = baseline.loc[baseline["op"] != "TOTAL", "instructions"].tolist()
    errors = [
        (op.cycles / count - 1, f"{op.index} {op.op}")
        for op, count in zip(result.ops, counts, strict=True)
        if count > LEAST_OPERATOR
    ]
    worst = max(errors, key=lambda pair: abs(pair[0]), default=None)
    return (
        f"| `{name.removesuffix('.tflite')}` | {total:,} | {result.cycles:,} "
        f"| {result.cycles / total - 1:+.1%} | {f'{worst[0]:+.1%} ({worst[1]})' if worst else ''} "
        f"| {result.outputs} |"
    )


def main(paths: list[Path]) -> None:
    print("| Model | TFLM | kbench | Total | Worst operator above 10,000 | Outputs |")
    print("|---|--:|--:|--:|---|---|")
    for models, baseline in zip(paths[::2], paths[1::2], strict=True):
        for name, rows in pd.read_csv(baseline).groupby("model"):
            if row := table_row(models / str(name), str(name), rows):
                print(row, flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3 or len(sys.argv) % 2 == 0:
        sys.exit(__doc__)
    main([*map(Path, sys.argv[1:])])
