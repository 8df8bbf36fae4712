"""A result as pandas tables."""

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from kbench.result.record import Op, Result


def shapes(op: "Op") -> tuple[str, str]:
    """The shapes of the operator's first varying input and first output."""
    inputs = [t for t in op.inputs if t.dtype != "resource" and not t.constant]
    outputs = [t for t in op.outputs if t.dtype != "resource"]
    if op.op == "TRANSPOSE_CONV":  # its data comes after the output's shape and the weights
        inputs = list(op.inputs[2:3])
    first, second = (
        "x".join(map(str, found[0].shape or (1,))) if found else "" for found in (inputs, outputs)
    )
    return first, second


def _with_ratios(frame: pd.DataFrame, result: "Result") -> pd.DataFrame:
    return frame.assign(
        share=frame["cycles"].astype(float) / (result.cycles or float("nan")),
        cycles_per_mac=(frame["cycles"] / frame["macs"].where(frame["macs"] > 0)).astype(float),
        measure=result.measure,
    )


def operator_frame(result: "Result") -> pd.DataFrame:
    rows = [
        (op.index, op.op, op.outputs[0].name if op.outputs else "", *shapes(op), op.cycles, op.macs)
        for op in result.ops
    ]
    columns = ["index", "op", "name", "input_shape", "output_shape", "cycles", "macs"]
    return _with_ratios(pd.DataFrame(rows, columns=columns).astype({"macs": "Int64"}), result)


def type_frame(result: "Result") -> pd.DataFrame:
    """Totals for each type of operator, largest first."""
    groups = operator_frame(result).groupby("op", sort=False)
    totals = groups.agg(count=("index", "size"), cycles=("cycles", "sum"))
    totals["macs"] = groups["macs"].sum(min_count=1)
    ordered = totals.sort_values("cycles", ascending=False, kind="stable")
    return _with_ratios(ordered.reset_index(), result)
