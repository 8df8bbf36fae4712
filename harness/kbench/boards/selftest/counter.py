"""Judges `mcycle`, and the clock that it implies."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from kbench.base.measures import MEANINGS
from kbench.boards.selftest.records import Record
from kbench.boards.selftest.step import Status, Step
from kbench.target.spec import Target

_LATENCY_SECONDS = 0.02  # a USB adapter holds bytes back for up to 16 ms
_WIDEST_UNCERTAINTY = 0.25  # past this, the rate could not show a wrong `clock_hz`
_INHIBIT_CYCLES = 1  # the CY bit of mcountinhibit
_TICK_RANGE = 2**32  # a tick holds only the low word of mcycle
TICK_BYTES = 46  # one tick's record, with its line end


def judge_counter(trapped: int, advance: int, inhibit: int, counts_instructions: int) -> Step:
    if trapped:
        text = "reading mcycle or mcycleh traps, so nothing can be timed; use a core that has both"
    elif not advance and inhibit & _INHIBIT_CYCLES:
        text = (
            "mcycle is stuck, since mcountinhibit stops it; "
            "set `clear_mcountinhibit = true` in the target"
        )
    elif not advance:
        text = "mcycle is stuck; build the core with its counters, and detach any debugger"
    elif counts_instructions:
        return Step("counter", "ok", f"mcycle advances, but {MEANINGS['instructions']}")
    else:
        return Step("counter", "ok", "mcycle advances, and does not merely count instructions")
    return Step("counter", "FAILED", text)


def judge_carry(was_set: int, has_wrapped: int, carried: int) -> Step:
    if not was_set:
        return Step("carry", "untested", "mcycle cannot be set to just below 2^32")
    if has_wrapped and carried == 1:
        return Step("carry", "ok", "mcycle carries into mcycleh")
    cause = f"moved mcycleh by {carried:,} at 2^32" if has_wrapped else "does not pass 2^32"
    return Step("carry", "FAILED", f"mcycle {cause}, so counts can be wrong; give it all 64 bits")


def judge_clock(target: Target, ticks: Sequence[Record], line_seconds: float) -> Step:
    """`line_seconds` is how long the line takes to carry the ticks."""
    if not ticks:
        return Step("clock", "untested", "mcycle counts instructions, so its rate is no clock")
    if not (measured := _rate(ticks, line_seconds)):
        text = "the ticks came too fast or too unevenly to time; set `clock_hz` to a rough value"
        return Step("clock", "untested", text)
    rate, error = measured
    status: Status = "ok"
    if target.clock_hz is None:
        remark = "the target has no `clock_hz`"
    elif abs(target.clock_hz - rate) <= error:
        remark = f"that agrees with `clock_hz`, {hertz(target.clock_hz)}"
    else:
        status = "FAILED"
        remark = f"`clock_hz` is {hertz(target.clock_hz)}, so correct it or the board's clock"
    found = f"mcycle runs at {hertz(rate)} +/- {hertz(error, digits=2)} by the host's clock"
    return Step("clock", status, f"{found}; {remark}")


def hertz(value: float, digits: int = 4) -> str:
    scale, unit = (1e6, "MHz") if value >= 1e6 else (1e3, "kHz")
    return f"{float(f'{value / scale:.{digits}g}'):g} {unit}"


def _rate(ticks: Sequence[Record], line_seconds: float) -> tuple[float, float] | None:
    """Counts a second, and a bound on the error from how unevenly the ticks came."""
    steps = ((b.values[0] - a.values[0]) % _TICK_RANGE for a, b in pairwise(ticks))
    counts = list(accumulate(steps, initial=0))
    seconds = ticks[-1].heard_at - ticks[0].heard_at
    if seconds < 2 * line_seconds or not counts[-1]:  # the line set the pace, and not the core
        return None
    rate = counts[-1] / seconds
    delays = [tick.heard_at - count / rate for tick, count in zip(ticks, counts, strict=True)]
    # Both the first tick and the last may be off by the whole spread.
    uncertainty = (2 * (max(delays) - min(delays)) + _LATENCY_SECONDS) / seconds
    return (rate, rate * uncertainty) if uncertainty <= _WIDEST_UNCERTAINTY else None
