"""Holds a comparison to limits. A limit that the results cannot answer is an error, not a pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from kbench.base.errors import InputError
from kbench.base.text import plural
from kbench.base.units import Quantity, parse_percent
from kbench.comparison.record import Change, Comparison
from kbench.comparison.soundness import require_undoubted
from kbench.comparison.wording import movement, operator_name
from kbench.result.record import Result

TRIVIAL_SHARE = Fraction(1, 100)


@dataclass(frozen=True)
class Limits:
    """How much each figure may grow, as a share of BASE."""

    total: Fraction | None = None
    operator: Fraction | None = None
    arena: Fraction | None = None
    trivial: Fraction = TRIVIAL_SHARE  # of the total; smaller operators are not gated

    @property
    def is_gate(self) -> bool:
        return (self.total, self.operator, self.arena) != (None, None, None)


def read_limits(
    fail_above: Quantity | None,
    fail_op_above: Quantity | None,
    fail_arena_above: Quantity | None,
    ignore_ops_below: Quantity | None = None,
) -> Limits:
    def share(flag: str, value: Quantity | None) -> Fraction | None:
        return None if value is None else parse_percent(flag, value)

    trivial = share("ignore-ops-below", ignore_ops_below)
    limits = Limits(
        share("fail-above", fail_above),
        share("fail-op-above", fail_op_above),
        share("fail-arena-above", fail_arena_above),
        TRIVIAL_SHARE if trivial is None else trivial,
    )
    if trivial is not None and limits.operator is None:
        raise InputError("--ignore-ops-below only narrows --fail-op-above; give that too")
    return limits


class Check(Struct, frozen=True):
    name: str
    status: Literal["passed", "failed", "inconclusive"]  # the last is above its limit, but noisy
    message: str


def check(comparison: Comparison, limits: Limits) -> tuple[Check, ...]:
    if not limits.is_gate:
        return ()
    _require_like_results(comparison)
    checks = [*check_outputs(comparison.new)]
    if limits.total is not None:
        checks.append(_total(comparison, limits.total))
    if limits.operator is not None:
        checks += _operators(comparison, limits.operator, limits.trivial)
    if limits.arena is not None:
        checks.append(_arena(comparison, limits.arena))
    if all(found.status != "failed" for found in checks):
        require_undoubted(comparison.new, "cannot gate NEW")
    return tuple(checks)


def check_outputs(new: Result) -> tuple[Check, ...]:
    if new.outputs != "mismatch":
        return ()
    reason = new.outputs_reason or "no reason is given"
    return (Check("outputs", "failed", f"NEW computed wrong outputs: {reason}"),)


def _require_like_results(comparison: Comparison) -> None:
    for item in comparison.setup:
        if item.name in ("measure", "runtime") and item.is_known:
            has_ticks = "ticks" in (item.base, item.new)
            hint = ", say with --measure what a log counts" if has_ticks else ""
            raise InputError(
                f"cannot gate across {item.name}s: BASE has {item.base} and NEW has {item.new}; "
                f"measure both the same way{hint}, or leave out the limits"
            )
    for side, result in (("BASE", comparison.base), ("NEW", comparison.new)):
        if not result.cycles:
            raise InputError(f"cannot gate: {side} counted 0 {result.measure}; measure it again")
    # A capture that lost rows would look like a faster model.
    new = comparison.new
    is_only_rows = not (new.iterations or new.remainder or (new.model and new.model.sha256))
    has_fewer = any(
        row.change.new is None
        or (row.new_count is not None and row.new_count < (row.base_count or 0))
        for row in comparison.types
    )
    if is_only_rows and has_fewer:
        raise InputError(
            "cannot gate: NEW lacks operators that BASE has, and its log may be cut short; "
            "read it with `kbench parse --model`, which proves it whole"
        )


def _judged(name: str, change: Change, unit: str, limit: Fraction, subject: str) -> Check:
    said, allowed = f"{subject} {movement(change, unit)}", f"the limit of {_percent(limit)}"
    if Fraction(change.new or 0) <= Fraction(change.base or 0) * (1 + limit):
        return Check(name, "passed", f"{said}, within {allowed}")
    if change.is_noise:
        doubt = f"but the samples scatter too much to be sure (p = {change.p_value:.2f})"
        return Check(name, "inconclusive", f"{said}, above {allowed}, {doubt}; take more of them")
    return Check(name, "failed", f"{said}, above {allowed}")


def _total(comparison: Comparison, limit: Fraction) -> Check:
    unit = comparison.new.measure
    found = _judged("total", comparison.total, unit, limit, "the total")
    grown = [(operator_name(row), row.change) for row in comparison.operators] or [
        (row.op, row.change) for row in comparison.types
    ]
    name, change = max(grown, key=lambda row: row[1].delta, default=("", Change(0, 0)))
    if found.status != "failed" or change.delta <= 0:
        return found
    return Check(
        "total", "failed", f"{found.message}; most of all, {name} {movement(change, unit)}"
    )


def _operators(comparison: Comparison, limit: Fraction, trivial: Fraction) -> Iterator[Check]:
    for side, result in (("BASE", comparison.base), ("NEW", comparison.new)):
        if not result.ops or result.ops_are_types:
            raise InputError(
                f"--fail-op-above cannot be checked, since {side} has no single operators; "
                "measure it with --profile, or leave the option out"
            )
    floor = trivial * Fraction(min(comparison.base.cycles, comparison.new.cycles))
    present = [row for row in comparison.operators if row.new]
    gated = [row for row in present if max(row.change.base or 0, row.latest.cycles) >= floor]
    if not gated:
        raise InputError(
            f"--fail-op-above has nothing to check, since every operator is under "
            f"{_percent(trivial)} of the total; lower --ignore-ops-below"
        )
    checks = (
        _judged(operator_name(row), row.change, comparison.new.measure, limit, operator_name(row))
        for row in gated
    )
    above = [found for found in checks if found.status != "passed"]
    yield from above
    if not above:
        ignored = f"; {len(present) - len(gated):,} under {_percent(trivial)} of the total ignored"
        said = f"{plural(len(gated), 'operator')} within the limit of {_percent(limit)}"
        yield Check("operators", "passed", said + ignored if len(gated) < len(present) else said)


def _arena(comparison: Comparison, limit: Fraction) -> Check:
    change = Change(comparison.base.arena_bytes, comparison.new.arena_bytes)
    if change.base is None or change.new is None:
        side = "BASE" if change.base is None else "NEW"
        raise InputError(
            f"--fail-arena-above cannot be checked, since {side} does not give the arena's use; "
            "have the firmware print it, or leave the option out"
        )
    return _judged("arena", change, "bytes", limit, "the arena")


def _percent(share: Fraction) -> str:
    return f"{float(share * 100):g}%"
