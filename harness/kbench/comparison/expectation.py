"""Sets a run beside the result that was expected of it, to find where a core waits."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.comparison.changes import compare_results
from kbench.comparison.limits import TRIVIAL_SHARE
from kbench.comparison.record import Change, Comparison, SetupDifference
from kbench.result.record import Expectation, Result, load

OUTLIER_FACTOR = 1.5

# With any of these changed, the two runs did not execute the same instructions.
_DECIDE_INSTRUCTIONS = (
    *("runtime", "kernels", "sources", "dependencies", "tflm-library"),
    *("isa", "abi", "vlen", "compiler", "flags", "input"),
)
_SCHEDULE_FLAGS = ("-DITERATIONS=", "-DREPEAT=", "-DWARMUP=")


@dataclass(frozen=True)
class Ratios:
    """The comparison's BASE is the expected result, and its NEW is this run."""

    name: str  # of the expected result
    comparison: Comparison

    @property
    def differences(self) -> list[SetupDifference]:
        setup = self.comparison.setup
        return [d for d in setup if d.is_known and d.name in _DECIDE_INSTRUCTIONS]

    @property
    def is_per_instruction(self) -> bool:
        expected, found = self.comparison.base.measure, self.comparison.new.measure
        return expected == "instructions" != found and not self.differences

    @property
    def typical(self) -> float | None:
        """A median, since one slow operator can make up most of the total's ratio."""
        rows = self.comparison.operators or self.comparison.types
        changes: Sequence[Change] = [row.change for row in rows]
        ratios = [change.ratio for change in changes if change.ratio and self._matters(change)]
        return statistics.median_low(ratios) if ratios else self.comparison.total.ratio

    def record(self) -> Expectation:
        rows = sorted(self.comparison.operators, key=lambda row: row.latest.index)
        return Expectation(
            source=self.name,
            measure=self.comparison.base.measure,
            is_per_instruction=self.is_per_instruction,
            ratio=self.comparison.total.finite_ratio,
            operator_ratios=tuple(row.change.finite_ratio for row in rows),
        )

    def mark(self, change: Change, typical: float | None) -> str:
        if not typical or change.ratio is None or not self._matters(change):
            return ""
        if change.ratio >= typical * OUTLIER_FACTOR:
            return "slow"
        return "fast" if change.ratio <= typical / OUTLIER_FACTOR else ""

    def _matters(self, change: Change) -> bool:
        """A tiny row is mostly the profiler, unless it has become large on one side."""
        total, floor = self.comparison.total, float(TRIVIAL_SHARE)
        sides = (change.base, total.base), (change.new, total.new)
        return any((part or 0) >= floor * (whole or 0) for part, whole in sides)


def set_beside(name: str, expected: Result, found: Result) -> Ratios:
    def unscheduled(result: Result) -> Result:
        flags = tuple(flag for flag in result.flags if not flag.startswith(_SCHEDULE_FLAGS))
        return replace(result, flags=flags)

    return Ratios(name, compare_results(unscheduled(expected), unscheduled(found)))


@dataclass(frozen=True)
class Expected:
    path: str
    result: Result

    def beside(self, found: Result) -> Ratios:
        if not found.ops:
            raise InputError("--expect needs operators, and this run has none; profile it")
        types = [op.op for op in found.ops]
        self.check_model(_sha256(found), types, are_sums=found.ops_are_types)
        if not (_sha256(found) and _sha256(self.result)):
            progress.warn("only the operators' types show that --expect is of the same model")
        if self.result.outputs == "mismatch":
            progress.warn(f"{self.path} computed wrong outputs, so its counts may mislead")
        ratios = set_beside(self.path, self.result, found)
        if names := ", ".join(difference.name for difference in ratios.differences):
            progress.warn(
                f"{self.path} differs in {names}, so it ran other instructions and the ratios "
                "are not CPI; measure it as this run is built"
            )
        return ratios

    def check_model(self, sha256: str | None, types: Sequence[str], are_sums: bool = False) -> None:
        own_hash, own_types = _sha256(self.result), [op.op for op in self.result.ops]
        # A log's sums also have the types in called subgraphs.
        fits = set(own_types) <= set(types) if are_sums else own_types == list(types)
        if not fits or (sha256 and own_hash and sha256 != own_hash):
            name = f" ({self.result.model.name})" if self.result.model else ""
            raise InputError(
                f"--expect {self.path} is of another model{name}; "
                "run this one on a simulator with --profile --json FILE"
            )


def open_expected(path: str) -> Expected:
    result = load(path)
    if not result.ops or result.ops_are_types:
        raise InputError(f"--expect {path} has no single operators; measure it with --profile")
    return Expected(path, result)


def _sha256(result: Result) -> str | None:
    return result.model.sha256 if result.model else None
