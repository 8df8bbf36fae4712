"""What became of one run of a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass

from kbench.base.text import printable
from kbench.comparison.outcome import Pair
from kbench.result.record import Result
from kbench.sweeps.job import Refusal

# By the name of a check that failed against the baseline.
_STATUSES = {"present": "missing", "baseline": "not gated"}
DEFAULT_LABEL = "default"  # the configuration of a sweep in which no option varies


@dataclass(frozen=True)
class Row:
    name: str  # unique and safe in a path; the result is FOLDER/name.json
    model: str
    configuration: str  # a label made of the options that vary
    options: Mapping[str, str]
    result: Result | None
    failure: str | None
    budget_failures: tuple[str, ...] = ()
    pair: Pair | None = None  # with the baseline
    has_crashed: bool = False
    refusal: Refusal | None = None
    budgets: tuple[str, ...] = ()  # the flags of those that it was held to

    @property
    def is_run(self) -> bool:
        """If not, it stands for a result that only the baseline has."""
        return not (self.pair and self.pair.new_name is None)

    @property
    def label(self) -> str:
        return printable(self.configuration) or DEFAULT_LABEL

    @property
    def title(self) -> str:
        """It tells the run from the others of its sweep."""
        return printable(self.model) + ("" if self.label == DEFAULT_LABEL else f", {self.label}")

    @property
    def may_win(self) -> bool:
        """Whether it can be a model's best run. Falling behind a baseline does not prevent that."""
        result = self.result
        if not result or self.failure or self.budget_failures:
            return False
        return bool(result.cycles) and result.outputs != "mismatch" and not result.doubts

    @property
    def problems(self) -> dict[str, str]:
        """The reason for each status that fails the sweep, the gravest first."""
        found = {}
        if self.is_run and (self.failure or self.result is None):
            found["failed"] = self.failure or "the run gave no result"
        if self.result and self.result.outputs == "mismatch":
            found["mismatch"] = f"wrong outputs: {self.result.outputs_reason or 'no reason given'}"
        if self.budget_failures:
            found["over budget"] = "; ".join(self.budget_failures)
        for check in self.pair.checks if self.pair else ():
            if check.status == "failed":
                status = _STATUSES.get(check.name, "regressed")
                found[status] = "; ".join(filter(None, [found.get(status), check.message]))
        return found

    @property
    def accepted(self) -> list[str]:
        checks = self.pair.checks if self.pair else ()
        return [check.message for check in checks if check.status == "accepted"]

    @property
    def status(self) -> str:
        return next(iter(self.problems), "accepted" if self.accepted else "ok")

    @property
    def reason(self) -> str:
        return "; ".join([*self.problems.values(), *self.accepted])
