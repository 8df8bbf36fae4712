"""Holds a comparison to limits. A limit that the results cannot answer is an error, not a pass."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from kbench.base.errors import InputError
from kbench.base.text import plural
from kbench.comparison.limits import Limits
from kbench.comparison.outputs import outputs_digest, ran_other_parts
from kbench.comparison.policy import Acceptance
from kbench.comparison.record import Change, Comparison
from kbench.comparison.sizes import PARTS, part_bytes
from kbench.comparison.soundness import require_finished, require_same_span, require_undoubted
from kbench.comparison.wording import movement, operator_name
from kbench.result.record import Result


class Check(Struct, frozen=True, omit_defaults=True):
    name: str
    # `inconclusive` is above its limit, but noisy; `accepted` is a failure that was meant.
    status: Literal["passed", "failed", "inconclusive", "accepted"]
    message: str
    reason: str | None = None  # why it was accepted


def check(
    comparison: Comparison, limits: Limits, acceptances: Sequence[Acceptance] = ()
) -> tuple[Check, ...]:
    base, new = comparison.base, comparison.new
    if limits.limits_growth:
        _require_like_results(comparison)
    apt = [each for each in acceptances if each.base_cycles in (None, base.cycles)]
    checks = [*check_outputs(new)]
    checks += excused(_still_checked(base, new), (each for each in apt if each.unchecked))

    def up_to(figure: str, value: float | None) -> list[Acceptance]:
        ceilings = ((each, getattr(each, figure)) for each in apt)
        return [each for each, ceiling in ceilings if ceiling is not None and value <= ceiling]

    if limits.total is not None:
        checks += excused([_total(comparison, limits.total)], up_to("cycles", new.cycles))
    if limits.operator is not None:
        found = _operators(comparison, limits.operator, limits.trivial)
        checks += excused(found, up_to("cycles", new.cycles))
    for part in ("arena", *PARTS):
        if (limit := getattr(limits, part)) is not None:
            change = Change(_size("BASE", base, part), _size("NEW", new, part))
            grown = _judged(part, change, "bytes", limit, f"the {part}")
            checks += excused([grown], up_to(part, change.new))
    if limits.same_outputs:
        meant = (each for each in apt if each.outputs == outputs_digest(new))
        checks += excused([_same_outputs(comparison)], meant)
    if limits.limits_growth and all(found.status != "failed" for found in checks):
        require_undoubted(new, "cannot gate NEW")
        require_same_span(base, new)
    return tuple(checks)


def excused(checks: Iterable[Check], acceptances: Iterable[Acceptance]) -> list[Check]:
    reason = next((each.reason for each in acceptances), None)
    return [
        Check(found.name, "accepted", f"{found.message}; accepted because: {reason}", reason)
        if reason and found.status == "failed"
        else found
        for found in checks
    ]


def _still_checked(base: Result, new: Result) -> Iterator[Check]:
    """A kernel that computes nothing is very fast."""
    if base.outputs == "match" and new.outputs == "unchecked":
        why = new.outputs_reason or "no reason is given"
        if not new.runner:
            why = "only a log was read; compare two logs, or measure with `kbench run`"
        said = f"the outputs of BASE matched, and those of NEW are unchecked: {why}"
        yield Check("outputs checked", "failed", said)


def _same_outputs(comparison: Comparison) -> Check:
    found = comparison.outputs
    if found.status not in ("same", "changed"):
        raise InputError(f"--fail-output-change cannot be checked, since {found.message}")
    return Check("same outputs", "passed" if found.status == "same" else "failed", found.message)


def check_outputs(new: Result) -> tuple[Check, ...]:
    if new.outputs != "mismatch":
        return ()
    reason = new.outputs_reason or "no reason is given"
    return (Check("outputs", "failed", f"NEW computed wrong outputs: {reason}"),)


def _require_like_results(comparison: Comparison) -> None:
    require_finished(comparison.base, "cannot gate against BASE")
    require_finished(comparison.new, "cannot gate NEW")
    if (comparison.base.program is None) != (comparison.new.program is None):
        raise InputError(
            "cannot gate a whole program against one inference; "
            "measure both the same way, or leave out the limits"
        )
    for item in comparison.setup:
        if item.name in ("measure", "runtime") and item.is_known:
            has_ticks = "ticks" in (item.base, item.new)
            hint = ", say with --measure what a log counts" if has_ticks else ""
            raise InputError(
                f"cannot gate across {item.name}s: BASE has {item.base} and NEW has {item.new}; "
                f"measure both the same way{hint}, or leave out the limits"
            )
    if ran_other_parts(comparison.base, comparison.new):
        raise InputError(
            "cannot gate: BASE and NEW ran different parts of the model; "
            "give both the same --only, or leave out the limits"
        )
    rates = comparison.base.timer_hz, comparison.new.timer_hz
    if all(rates) and rates[0] != rates[1]:
        raise InputError(
            f"cannot gate across timers: BASE has ticks at {rates[0]:,} Hz and NEW at "
            f"{rates[1]:,} Hz; measure both the same way, or leave out the limits"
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
        if result.inference.measure != result.measure:
            raise InputError(
                f"--fail-op-above cannot be checked, since the operators of {side} are in ticks; "
                "have the firmware's profiler read mcycle, or leave the option out"
            )
    floor = trivial * Fraction(
        min(comparison.base.inference.cycles, comparison.new.inference.cycles)
    )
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


def _size(side: str, result: Result, part: str) -> int:
    if part == "arena":
        size, lack = result.arena_bytes, "the arena's use; have the firmware print it"
    else:
        size = part_bytes(result, part)
        lack = "the sizes of its sections; measure it with `kbench run`"
    if size is None:
        raise InputError(
            f"--fail-{part}-above cannot be checked, since {side} does not give {lack}, "
            "or leave the option out"
        )
    return size


def _percent(share: Fraction) -> str:
    return f"{float(share * 100):g}%"
