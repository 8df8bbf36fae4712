"""Results as one tidy CSV, whose `cycles` column counts nothing twice."""

from collections.abc import Mapping

import pandas as pd

from kbench.reports.escaping import csv_cell
from kbench.result.record import Result


def format_csv(results: Mapping[str, Result]) -> str:
    frame = pd.concat([_rows(label, result) for label, result in results.items()])
    return frame.map(_inert).to_csv(index=False, lineterminator="\n")


def _rows(label: str, result: Result) -> pd.DataFrame:
    rows = result.to_dataframe().astype(object)
    if not result.ops:  # the result must not vanish from a file of several
        whole = {"kind": "inference", "cycles": result.cycles, "measure": result.measure}
        rows = pd.DataFrame([whole], columns=rows.columns, dtype=object)
    rows.insert(0, "result", label)
    return rows.assign(
        model=result.model.name if result.model else None,
        target=result.target,
        runner=result.runner,
        runtime=result.runtime,
        kernels=result.kernels,
        outputs=result.outputs,
        notes=" ".join(result.notes),
    )


def _inert(cell: object) -> str:
    if not isinstance(cell, str):
        return "" if cell is None or cell is pd.NA or cell != cell else str(cell)
    return csv_cell(cell)
