"""Holds a sweep to the results of an earlier one, as `compare` would."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from kbench.base.errors import InputError
from kbench.base.text import count, printable
from kbench.comparison.gate import Check
from kbench.comparison.outcome import Outcome, Pair, judge_pair, warn_of_unused
from kbench.comparison.pairing import pair_names
from kbench.comparison.policy import Policy, facts_of
from kbench.result.record import Result
from kbench.sweeps.rows import Row

_CHECK_NAMES = {"failed": "run", "mismatch": "outputs", "over budget": "budget"}


def gate_rows(rows: Sequence[Row], base: Mapping[str, Result], policy: Policy) -> list[Row]:
    """Each row with its verdict, and one more for each result that only the baseline has."""
    new = {_file(row): row.result for row in rows if row.result}
    partners = {now: old for old, now in pair_names(base, new).items()}
    gated = [_gated(row, base, partners.get(_file(row)), policy) for row in rows]
    # A run that failed has said so already.
    told = {*partners.values(), *(_file(row) for row in rows if not row.result)}
    for name, result in base.items():
        if name not in told:
            pair = judge_pair((name, result), None, policy)
            model = result.model.name if result.model else name
            gated.append(Row(name.removesuffix(".json"), model, "", {}, None, None, pair=pair))
    warn_of_unused(policy, [row.pair for row in gated if row.pair])
    return gated


def _file(row: Row) -> str:
    return f"{row.name}.json"


def _gated(row: Row, base: Mapping[str, Result], partner: str | None, policy: Policy) -> Row:
    if row.result is None:
        return row
    if partner is None:
        lone = Check("baseline", "inconclusive", "the baseline has no such result")
        return replace(row, pair=Pair(None, row.name, checks=(lone,)))
    facts = dict(facts_of(row.result))
    for key, text in {**row.options, "model": row.model}.items():
        facts[key] = [*facts.get(key, ()), text]
    try:
        pair = judge_pair((partner, base[partner]), (row.name, row.result), policy, facts)
    except InputError as error:
        pair = Pair(partner, row.name, checks=(Check("baseline", "failed", str(error)),))
    checks = tuple(found for found in pair.checks if found.name != "outputs")  # the row has that
    return replace(row, pair=msgspec.structs.replace(pair, checks=checks))


def outcome_of(rows: Sequence[Row]) -> Outcome:
    return Outcome(tuple(map(_with_own_checks, rows)))


def _with_own_checks(row: Row) -> Pair:
    problems = ((_CHECK_NAMES.get(status), reason) for status, reason in row.problems.items())
    own = [Check(name, "failed", reason) for name, reason in problems if name]
    if row.result and "failed" not in row.problems:
        own.append(Check("run", "passed", f"{count(row.result.cycles)} {row.result.measure}"))
    pair = row.pair or Pair(None, row.name)
    return msgspec.structs.replace(pair, checks=(*own, *pair.checks))


def failure_lines(outcome: Outcome) -> tuple[str, ...]:
    return tuple(
        printable(f"{pair.name}: {found.message}")
        for pair in outcome.pairs
        for found in pair.checks
        if found.status == "failed"
    )
