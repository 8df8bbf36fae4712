"""Compares kbench's kernels inside TFLM with the same kernels on the builtin runtime.

    python scripts/tflm_kernels_cost.py MODEL...

It needs KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE. It exits 1 if any outputs differ, or if a count
is more than 10% above the builtin runtime's, plus the interpreter's own cost for each operator.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import kbench
from kbench.model.source import find_model
from kbench.model.writer import GraphBuilder, write_model

SETS = {"coralnpu": "rvv", "kelvin-timed": "kelvin"}
ALLOWANCE = 1.10
LENGTHS = (16, 80)
NOTHING = """#include "tensorflow/lite/micro/micro_common.h"
TFLMRegistration Nothing() {
  TFLMRegistration made = {};
  made.invoke = [](TfLiteContext*, TfLiteNode*) { return kTfLiteOk; };
  return made;
}
"""


def interpreter_cost(target: str, folder: Path) -> float:
    """What one more operator that does nothing adds to an inference, with none of our kernels."""
    source, counts = folder / "nothing.cc", []
    source.write_text(NOTHING)
    for length in LENGTHS:
        graph = GraphBuilder()
        value = graph.input((4,), "int8")
        for _ in range(length):
            graph.add("NOTHING", [value], [])
        model = folder / f"nothing{length}.tflite"
        model.write_bytes(write_model([graph.finish([value])]))
        result = kbench.run(
            model,
            target=target,
            runtime="tflm",
            source=source,
            register={"NOTHING": "Nothing"},
            arena=2**14,
            iterations=1,
            output=folder / "build",
        )
        counts.append(result.cycles)
    return (counts[1] - counts[0]) / (LENGTHS[1] - LENGTHS[0])


def main(models: list[str], folder: Path) -> int:
    print("| Model | Kernels | Operators | Builtin | Inside TFLM | More | Limit | Packed bytes |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    costs, has_failed = {}, False
    for target, kernels in SETS.items():
        cost = costs[target] = interpreter_cost(target, folder)
        for model in models:
            common: dict[str, Any] = {"target": target, "kernels": kernels, "iterations": 1}
            builtin, inside = (
                kbench.run(model, runtime=runtime, output=folder / "build", **common)
                for runtime in ("builtin", "tflm")
            )
            operators = len(find_model(model).read(None).main.operators)
            limit = ALLOWANCE * builtin.cycles + cost * operators
            is_right = builtin.outputs == inside.outputs == "match"
            has_failed |= inside.cycles > limit or not is_right
            cells = (
                f"`{Path(model).stem}`" + ("" if is_right else " (outputs differ)"),
                f"`{kernels}`",
                *(f"{n:,.0f}" for n in (operators, builtin.cycles, inside.cycles)),
                f"{inside.cycles / builtin.cycles - 1:.1%}",
                f"{limit:,.0f}",
                f"{inside.repacking.packed if inside.repacking else 0:,}",
            )
            print(f"| {' | '.join(cells)} |", flush=True)
    for target, cost in costs.items():
        print(f"\nOn {target} the interpreter takes {cost:.0f} cycles for each operator.")
    return int(has_failed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        sys.exit(main(sys.argv[1:], Path(scratch)))
