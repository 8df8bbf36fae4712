"""How much faster NEW is than BASE, in words that claim no more than the two results show."""

from collections.abc import Iterator
from typing import NamedTuple

from kbench.comparison.changes import can_be_noise
from kbench.comparison.record import Comparison
from kbench.reports import summary
from kbench.result.record import Result

_LEAST_FACTOR = 1.005  # below it, the factor would be written as 1.00


class Speedup(NamedTuple):
    phrase: str  # such as "14.3 times faster"
    sentence: str  # the same, with its measure and all that qualifies it
    tone: str = ""


def speedup(comparison: Comparison) -> Speedup:
    base, new, total = comparison.base, comparison.new, comparison.total
    if obstacle := next(_obstacles(comparison), None):
        return Speedup("Not comparable", f"Neither can be called faster, since {obstacle}.")
    caveats = list(_caveats(comparison))
    factor = max(base.cycles, new.cycles) / min(base.cycles, new.cycles)
    # At different clocks, the lower count may be the longer time.
    has_two_clocks = bool(base.clock_hz and new.clock_hz and base.clock_hz != new.clock_hz)
    tone = ""
    if total.is_noise:
        phrase, claim = "No clear change", f"The change in {new.measure} is within the noise"
    elif factor < _LEAST_FACTOR:
        phrase = "Almost the same" if total.delta else "The same"
        claim = f"NEW takes {phrase.lower()} number of {new.measure} as BASE"
    else:
        times = f"{factor:.2f} times" if factor < 9.995 else f"{factor:,.1f} times"
        if has_two_clocks:
            phrase = f"{times} {'fewer' if total.delta < 0 else 'more'}"
            claim = f"NEW takes {phrase} {new.measure} than BASE"
        else:
            phrase = f"{times} {'faster' if total.delta < 0 else 'slower'}"
            claim = f"NEW is {phrase} than BASE, counted in {new.measure}"
            tone = "bad" if total.delta > 0 else "doubt" if caveats else "good"
    sentence = f"{claim}, but {' and '.join(caveats)}." if caveats else f"{claim}."
    if base.clock_hz and new.clock_hz:
        sentence += f" {_times(base, new)}"
    return Speedup(phrase, sentence, tone)


def _times(base: Result, new: Result) -> str:
    before, after = (f"{summary.duration(r)} at {summary.clock(r)}" for r in (base, new))
    return f"BASE takes {before} and NEW {after}{summary.TIME_ASSUMES[new.measure]}."


def _sides(comparison: Comparison) -> tuple[tuple[str, Result], ...]:
    return ("BASE", comparison.base), ("NEW", comparison.new)


def _obstacles(comparison: Comparison) -> Iterator[str]:
    base, new = comparison.base, comparison.new
    for side, result in _sides(comparison):
        if result.outputs == "mismatch":
            yield f"{side} computed wrong outputs"
        if result.doubts:
            yield f"the count of {side} is in doubt"
        if result.program and result.program.has_ended_badly:
            yield f"the program of {side} did not end well"
        if not result.cycles:
            yield f"the count of {side} is 0"
    if not comparison.same_measure:
        yield f"BASE is counted in {base.measure} and NEW in {new.measure}"
    rates = {result.timer_hz or result.clock_hz for result in (base, new)} - {None}
    if new.measure == "ticks" and len(rates) > 1:
        yield "their timers tick at different rates"
    if len({result.program and result.program.span for result in (base, new)}) > 1:
        yield "the totals cover different parts of a program"
    if base.setup and new.setup and base.setup.options.only != new.setup.options.only:
        yield "they ran different operators"


def _caveats(comparison: Comparison) -> Iterator[str]:
    base, new, total = comparison.base, comparison.new, comparison.total
    differing = {item.name for item in comparison.setup if item.is_known}
    if "model" in differing:
        yield "the models differ"
    if comparison.outputs.status in ("changed", "incomparable"):
        yield "the outputs differ"
    is_vouched_for = base.outputs == "match" and comparison.outputs.status == "same"
    if new.outputs == "unchecked" and not is_vouched_for:
        yield "the outputs of NEW were not checked"
    if "profile" in differing:
        yield f"only {'BASE' if base.ops else 'NEW'} includes the profiler's cost"
    if "total" in differing:
        yield "one total is only the sum of its operators"
    for side, result in _sides(comparison):
        if result.may_be_cut:
            yield f"the log of {side} may be cut short"
    samples = min(len(base.iterations), len(new.iterations))
    if total.delta and can_be_noise(base, new) and samples < 2:
        yield "one sample cannot show the noise"
