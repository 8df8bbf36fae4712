"""Sets a run beside the result that was expected of it, to find where a core waits."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from kbench.comparison.changes import compare_results
from kbench.comparison.gate import TRIVIAL_SHARE
from kbench.comparison.record import Change, Comparison, SetupDifference
from kbench.result.record import Result

OUTLIER_FACTOR = 1.5

# With any of these changed, the two runs did not execute the same instructions.
_DECIDE_INSTRUCTIONS = ("runtime", "kernels", "isa", "compiler", "flags", "input", "tflm-library")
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
