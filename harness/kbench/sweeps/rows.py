"""What became of one run of a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass

from kbench.result.record import Result


@dataclass(frozen=True)
class Row:
    name: str  # unique and safe in a path; the result is FOLDER/name.json
    model: str
    configuration: str  # a label made of the options that vary
    options: Mapping[str, str]
    result: Result | None
    failure: str | None
    budget_failures: tuple[str, ...] = ()

    @property
    def problems(self) -> dict[str, str]:
        """The reason for each status but "ok" that applies, the gravest first."""
        found = {}
        if self.failure or self.result is None:
            found["failed"] = self.failure or "the run gave no result"
        if self.result and self.result.outputs == "mismatch":
            found["mismatch"] = f"wrong outputs: {self.result.outputs_reason or 'no reason given'}"
        if self.budget_failures:
            found["over budget"] = "; ".join(self.budget_failures)
        return found

    @property
    def status(self) -> str:
        return next(iter(self.problems), "ok")

    @property
    def reason(self) -> str:
        return "; ".join(self.problems.values())
