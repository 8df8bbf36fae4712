"""The value that makes a UART run at its baud rate."""

from kbench.target.spec import Console, Target

_TOLERANCE = 0.03  # of the rate, which is about what a receiver forgives


def divisor(target: Target) -> int | None:
    """0 if the rate is to be left as it is, and None if the UART's clock cannot give it."""
    uart = target.uart
    is_guess = f"{target.uart_key}.clock_hz" in target.unconfirmed
    if uart is None or uart.clock_hz is None or is_guess or uart.kind == "litex":
        return 0
    value, rate = _nearest(uart, uart.clock_hz)
    return value if 0 < value < 2**16 and abs(rate / uart.baud - 1) <= _TOLERANCE else None


def _nearest(uart: Console, clock: int) -> tuple[int, float]:
    """The register's value, and the rate that it gives."""
    if uart.kind == "opentitan":
        step = (uart.baud << 20) // clock
        return step, step * clock / 2**20
    if uart.kind == "sifive":
        ticks = max(1, round(clock / uart.baud))
        return ticks - 1, clock / ticks
    ticks = max(1, round(clock / 16 / uart.baud))
    return ticks, clock / 16 / ticks
