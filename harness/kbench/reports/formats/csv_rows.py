"""Results as one tidy CSV, whose `cycles` column counts nothing twice."""

from collections.abc import Hashable, Iterator, Mapping

from kbench.reports.escaping import csv_text
from kbench.result.record import Result


def format_csv(results: Mapping[str, Result]) -> str:
    rows = [row for label, result in results.items() for row in _rows(label, result)]
    found = dict.fromkeys(column for row in rows for column in row)
    columns = sorted(found, key=lambda column: column == "layer")  # scripts count the others
    return csv_text([columns, *([row.get(column) for column in columns] for row in rows)])


def _rows(label: str, result: Result) -> Iterator[dict[str, object]]:
    frame = result.to_dataframe()
    # A result with no operators must not vanish from a file of several.
    whole: dict[Hashable, object] = {
        "kind": "program" if result.program else "inference",
        "cycles": result.cycles,
        "measure": result.measure,
    }
    for record in frame.to_dict("records") or [whole]:
        yield {
            "result": label,
            **{column: record.get(column) for column in frame.columns},
            "model": result.name,
            "target": result.target,
            "runner": result.runner,
            "runtime": result.runtime,
            "kernels": result.kernels,
            "outputs": result.outputs,
            "notes": " ".join(result.notes),
        }
