"""Seeks the baud rate at which a board talks."""

from collections.abc import Callable
from typing import Protocol

from kbench.base import progress
from kbench.boards.selftest.counter import hertz
from kbench.boards.selftest.step import Step
from kbench.runners.serial.port import SETTING_ERRORS, Line
from kbench.target.spec import Console

_USUAL_RATES = (115200, 9600, 57600, 38400, 19200, 230400, 460800, 921600, 1_000_000, 2_000_000)
_USUAL_MEGAHERTZ = (2.5, 10, 12, 16, 20, 24, 25, 27, 30, 32, 40, 48, 50, 60, 75, 80, 100, 125, 200)
_MULTIPLES = (2, 3, 4, 5, 8, 10, 16, 1.25, 1.5, 2.5)  # what a wrong divider or PLL tends to give
_TOLERANCE = 0.02  # a UART reads a rate that is this far off, so a closer one needs no try
_SLOWEST, _FASTEST = 1200, 4_000_000  # what USB adapters commonly offer
_WAIT_SECONDS = 0.15  # for the adapter to change its rate, and the board to begin its answer
_ANSWER_BYTES = 100  # room for a whole line after part of another


class Tunable(Protocol):
    baudrate: int


def other_rates(uart: Console) -> list[int]:
    """The usual ones, and those that the UART gives if its clock is not `clock_hz`."""
    ratios = [ratio for multiple in _MULTIPLES for ratio in (multiple, 1 / multiple)]
    if uart.clock_hz:
        ratios = [megahertz * 1e6 / uart.clock_hz for megahertz in _USUAL_MEGAHERTZ] + ratios
    rates = [uart.baud]
    for rate in (*_USUAL_RATES, *(round(uart.baud * ratio) for ratio in ratios)):
        is_new = all(abs(rate / seen - 1) > _TOLERANCE for seen in rates)
        if is_new and _SLOWEST <= rate <= _FASTEST:
            rates.append(rate)
    return rates[1:]


def find_rate(
    uart: Console, port: Tunable, line: Line, call: bytes, is_answer: Callable[[str], object]
) -> int | None:
    """Sends `call` at each rate, until an answer comes. Leaves the port as it was."""

    def answers_at(rate: int) -> bool:
        progress.detail(f"{rate} baud")
        try:
            port.baudrate = line.baud = rate
        except SETTING_ERRORS:  # the adapter has no such rate
            return False
        line.send(call)
        deadline = line.clock() + _WAIT_SECONDS + line.seconds_for(_ANSWER_BYTES)
        while line.clock() < deadline:
            if is_answer(line.next_line() or ""):
                return True
        return False

    progress.step("Trying other baud rates")
    found = next(filter(answers_at, other_rates(uart)), None)
    # A board that was only slow to boot, on a port that ignores the rate, answers at any.
    return uart.baud if answers_at(uart.baud) else found


def judge_rate(uart: Console, rate: int) -> Step:
    if uart.clock_hz:
        implied = hertz(uart.clock_hz * rate / uart.baud, digits=3)
        cure = (
            f"that implies a UART clock of about {implied}, not {hertz(uart.clock_hz)}, so correct "
            "the console's `clock_hz` or `baud`, and build the board's images again"
        )
    else:
        cure = (
            f"set the console's `baud` to that, unless the UART was set for {uart.baud} and its "
            f"clock is about {rate / uart.baud:.3g} times what was meant"
        )
    return Step("console", "FAILED", f"answers at {rate} baud, not {uart.baud}; {cure}")
