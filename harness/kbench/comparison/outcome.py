"""What `compare` comes to: every pair of results, and the gate's verdict on them."""

from collections.abc import Mapping

from msgspec import Struct

from kbench.comparison.changes import compare_results
from kbench.comparison.gate import Check, Limits, check, check_outputs
from kbench.comparison.record import Comparison
from kbench.errors import InputError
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
        from kbench.comparison.document import to_json

        return to_json(self)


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
            pairs.append(Pair(name, None, checks=(missing,) * limits.is_gate))
            continue
        comparison = compare_results(result, new[names[name]])
        try:
            pairs.append(Pair(name, names[name], comparison, check(comparison, limits)))
        except InputError as error:
            raise InputError(f"{name}: {error}" if len(base) > 1 else str(error)) from error
    taken = set(names.values())
    for name, result in new.items():
        if name not in taken:
            pairs.append(Pair(None, name, checks=check_outputs(result) * limits.is_gate))
    return Outcome(tuple(pairs))
