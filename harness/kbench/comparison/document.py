"""An outcome as JSON."""

import math
from typing import TYPE_CHECKING

from kbench import stored
from kbench.comparison.record import Change, Comparison

if TYPE_CHECKING:
    from kbench.comparison.outcome import Outcome

_FORMAT_VERSION = 1


def to_json(outcome: "Outcome") -> str:
    pairs = [
        {"base": pair.base_name, "new": pair.new_name, "checks": pair.checks}
        | (_comparison(pair.comparison) if pair.comparison else {})
        for pair in outcome.pairs
    ]
    verdict = {"passed": outcome.passed, "failures": outcome.failures}
    return stored.to_json({"format_version": _FORMAT_VERSION, **verdict, "pairs": pairs})


def _comparison(comparison: Comparison) -> dict[str, object]:
    return {
        "base_measure": comparison.base.measure,
        "new_measure": comparison.new.measure,
        "setup": comparison.setup,
        "total": _figures(comparison.total),
        "types": [{"op": row.op, **_figures(row.change)} for row in comparison.types],
        "operators": [
            {
                "op": row.op,
                "status": row.status,
                "base_index": row.base.index if row.base else None,
                "new_index": row.new.index if row.new else None,
                **_figures(row.change),
            }
            for row in comparison.operators
        ],
        "memory": [{"name": row.name, **_figures(row.change)} for row in comparison.memory],
        "notes": comparison.notes,
    }


def _figures(change: Change) -> dict[str, object]:
    return {
        "base": change.base,
        "new": change.new,
        "ratio": None if change.ratio == math.inf else change.ratio,
        "p_value": change.p_value,
        "is_noise": change.is_noise,
    }
