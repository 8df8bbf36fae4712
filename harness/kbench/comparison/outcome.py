"""What `compare` comes to: every pair of results, and the gate's verdict on them."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from kbench.base import display, progress, storage
from kbench.base.errors import InputError
from kbench.base.text import plural
from kbench.comparison.changes import compare_results
from kbench.comparison.gate import Check, check, check_outputs, excused
from kbench.comparison.policy import Facts, Policy, described, facts_of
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

    def _repr_html_(self) -> str:
        return display.cell_html("Outcome", self)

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
    base: Mapping[str, Result], new: Mapping[str, Result], names: Mapping[str, str], policy: Policy
) -> Outcome:
    """`names` gives the partner in NEW of each result in BASE that has one."""
    if not names:
        raise InputError(
            "no result in BASE has a partner in NEW; give them the same file names, "
            "or compare two files"
        )
    policy.require_subjects([*base.values(), *new.values()])
    pairs = []
    for name, result in base.items():
        partner = (names[name], new[names[name]]) if name in names else None
        try:
            pairs.append(judge_pair((name, result), partner, policy))
        except InputError as error:
            raise InputError(f"{name}: {error}" if len(base) > 1 else str(error)) from error
    taken = set(names.values())
    for name, result in new.items():
        if name not in taken:
            pairs.append(Pair(None, name, checks=check_outputs(result) if policy.is_gate else ()))
    warn_of_unused(policy, pairs)
    return Outcome(tuple(pairs))


def judge_pair(
    base: tuple[str, Result],
    new: tuple[str, Result] | None,
    policy: Policy,
    facts: Facts | None = None,
) -> Pair:
    """Each side is a result with its name. `facts` are what the policy may select it by."""
    comparison = compare_results(base[1], new[1]) if new else None
    names = base[0], new[0] if new else None
    if not policy.is_gate:
        return Pair(*names, comparison)
    facts = facts or facts_of((new or base)[1])
    limits, acceptances = policy.limits_for(facts), policy.acceptances_for(facts)
    if not comparison:
        missing = Check("present", "failed", "BASE has this result, and NEW does not")
        meant = (each for each in acceptances if each.missing)
        return Pair(*names, checks=tuple(excused([missing], meant)))
    checks = check(comparison, limits, acceptances)
    if not limits.is_gate:
        checks += (Check("total", "inconclusive", "the policy has no limit for this result"),)
    return Pair(*names, comparison, checks)


def warn_of_unused(policy: Policy, pairs: Sequence[Pair]) -> None:
    """One that outlives its change might excuse another."""
    used = {found.reason for pair in pairs for found in pair.checks}
    for each in policy.acceptances:
        if each.reason not in used:
            subject = described(each.selector)
            progress.warn(f"the [[accept]] for {subject} excused nothing; correct or remove it")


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
                "name": row.latest.name,
                "status": row.status,
                "base_index": row.base.index if row.base else None,
                "new_index": row.new.index if row.new else None,
                **_figures(row.change),
            }
            for row in comparison.operators
        ],
        "functions": [{"name": row.name, **_figures(row.change)} for row in comparison.functions],
        "memory": [{"name": row.name, **_figures(row.change)} for row in comparison.memory],
        "outputs": comparison.outputs,
        "notes": comparison.notes,
    }


def _figures(change: Change) -> dict[str, object]:
    return {
        "base": change.base,
        "new": change.new,
        "ratio": change.finite_ratio,
        "p_value": change.p_value,
        "is_noise": change.is_noise,
    }
