"""What `compare` comes to: every pair of results, and the gate's verdict on them."""

import math
from collections.abc import Mapping

from msgspec import Struct

from kbench.base import storage
from kbench.base.errors import InputError
from kbench.base.text import plural
from kbench.comparison.changes import compare_results
from kbench.comparison.gate import Check, Limits, check, check_outputs
from kbench.comparison.record import Change, Comparison
from kbench.result.record import Result


class Pair(Struct, frozen=True):
    """A result that only one side has is a pair with no comparison."""

    base_name: str | None
    new_name: str | None
    comparison: Comparison | None = None
    checks: tuple[Check, ...] = ()

    @property
    def name(self) -> str:
        return self.new_name or self.base_name or ""


class Outcome(Struct, frozen=True):
    """`passed`, `failures` and `to_json` are public."""

    pairs: tuple[Pair, ...]

    def __repr__(self) -> str:
        return f"<Outcome of {plural(len(self.pairs), 'pair')}: passed={self.passed}>"

    @property
    def passed(self) -> bool | None:
        """None if no limit was given, so that `assert outcome.passed` cannot hold by accident."""
        return not self.failures if any(pair.checks for pair in self.pairs) else None

    @property
    def failures(self) -> tuple[str, ...]:
        return self.messages("failed")

    def messages(self, status: str) -> tuple[str, ...]:
        return tuple(
            f"{pair.name}: {found.message}" if len(self.pairs) > 1 else found.message
            for pair in self.pairs
            for found in pair.checks
            if found.status == status
        )

    def to_json(self) -> str:

        return _document(self)


def judge(
    base: Mapping[str, Result], new: Mapping[str, Result], names: Mapping[str, str], limits: Limits
) -> Outcome:
    """`names` gives the partner in NEW of each result in BASE that has one."""
    if not names:
        raise InputError(
            "no result in BASE has a partner in NEW; give them the same file names, "
            "or compare two files"
        )
    pairs = []
    for name, result in base.items():
        if name not in names:
            missing = Check("present", "failed", "BASE has this result, and NEW does not")
            pairs.append(Pair(name, None, checks=(missing,) if limits.is_gate else ()))
            continue
        comparison = compare_results(result, new[names[name]])
        try:
            pairs.append(Pair(name, names[name], comparison, check(comparison, limits)))
        except InputError as error:
            raise InputError(f"{name}: {error}" if len(base) > 1 else str(error)) from error
    taken = set(names.values())
    for name, result in new.items():
        if name not in taken:
            pairs.append(Pair(None, name, checks=check_outputs(result) if limits.is_gate else ()))
    return Outcome(tuple(pairs))


_FORMAT_VERSION = 1


def _document(outcome: Outcome) -> str:
    pairs = [
        {"base": pair.base_name, "new": pair.new_name, "checks": pair.checks}
        | (_comparison(pair.comparison) if pair.comparison else {})
        for pair in outcome.pairs
    ]
    verdict = {"passed": outcome.passed, "failures": outcome.failures}
    return storage.to_json({"format_version": _FORMAT_VERSION, **verdict, "pairs": pairs})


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
