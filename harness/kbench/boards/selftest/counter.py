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
_OWN = "kbench_board_counter"
OWN_CARRY = Step("carry", "untested", f"{_OWN} cannot be set, so check `board.counter_bits`")


def name_of(target: Target) -> str:
    return _OWN if target.has_own_counter else "mcycle"


def judge_any_counter(
    target: Target, trapped: int, advance: int, inhibit: int, counts_instructions: int
) -> Step:
    if not target.has_own_counter:
        return judge_counter(trapped, advance, inhibit, counts_instructions)
    if trapped:
        return Step("counter", "FAILED", f"{_OWN} traps; check the register that it reads")
    if not advance:
        return Step("counter", "FAILED", f"{_OWN} is stuck; start it in kbench_board_init")
    remark = f", but {MEANINGS['instructions']}" if counts_instructions else ""
    return Step("counter", "ok", f"{_OWN} advances{remark}")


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
    name, stated = name_of(target), target.timer_hz or target.clock_hz
    key = "`board.timer_hz`" if target.timer_hz else "`clock_hz`"
    if not ticks:
        return Step("clock", "untested", f"{name} counts instructions, so its rate is no clock")
    if not (measured := _rate(ticks, line_seconds)):
        text = f"the ticks came too fast or too unevenly to time; set {key} to a rough value"
        return Step("clock", "untested", text)
    rate, error = measured
    status: Status = "ok"
    if stated is None:
        remark = "the target has no `clock_hz`"
    elif abs(stated - rate) <= error:
        remark = f"that agrees with {key}, {hertz(stated)}"
    else:
        status = "FAILED"
        remark = f"{key} is {hertz(stated)}, so correct it or the board's clock"
    found = f"{name} runs at {hertz(rate)} +/- {hertz(error, digits=2)} by the host's clock"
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
