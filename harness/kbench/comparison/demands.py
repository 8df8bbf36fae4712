"""Holds one result to the gates of its command."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from kbench.comparison.budgets import budget_flags, fallbacks, overruns
from kbench.comparison.soundness import require_whole
from kbench.config.options import Gates
from kbench.result.record import Result

if TYPE_CHECKING:
    from kbench.comparison.expectation import Expected, Ratios


class Demands:
    def __init__(self, gates: Gates) -> None:
        """The expected result is opened now, since the run may be long, or may replace its file."""
        self._gates = gates
        self.expected: Expected | None = None
        if gates.expect is not None:
            from kbench.comparison.expectation import open_expected  # it loads numpy

            self.expected = open_expected(gates.expect)

    def judge(self, result: Result) -> tuple[Result, "Ratios | None"]:
        ratios = self.expected.beside(result) if self.expected else None
        over = (f"over budget: {overrun}" for overrun in overruns(result, self._gates))
        shortfalls = (*over, *fallbacks(result, self._gates))
        if self._gates.max_cycles is not None and not shortfalls:
            require_whole(result, "--max-cycles")
        if self._gates.deadline is not None and not shortfalls:
            require_whole(result, "--deadline")
        expectation = ratios.record() if ratios else None
        result = replace(result, budgets=budget_flags(self._gates), shortfalls=shortfalls)
        return replace(result, expectation=expectation), ratios
