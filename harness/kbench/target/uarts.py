"""The UARTs that kbench can drive. Each has a driver, firmware/platform/uart_KIND.cc."""

from collections.abc import Callable
from dataclasses import dataclass

OWN = "own"  # the kind of one that the user drives
CLOCK_TABLE_MAGIC = 0x434C4B54  # the first word of Coral NPU's table; the next is its MHz
CLOCK_TABLE_BYTES = 16
GUESSED_CLOCK_HZ = 50_000_000  # of a UART whose target names none

# From the UART's clock and a baud rate: its register's value, and the rate that this gives.
Divisor = Callable[[int, int], tuple[int, float]]


@dataclass(frozen=True, kw_only=True)
class Uart:
    data: int  # the offset of the register that transmits
    status: int  # the offset of the one that the driver polls, in units of the console's stride
    idle: int  # what that reads when there is room to send and nothing has arrived
    divisor: Divisor | None = None  # None where the rate is fixed in hardware
    least_divisor_to_receive: int = 1
    # The offset of the word whose upper half is the divisor, if the UART stands still while that
    # is 0, as after a reset. Its driver then falls back on a clock table, or on a guess.
    rate_register: int | None = None
    has_stride: bool = False  # whether its registers may be bytes as well as words
    renode_model: str
    renode_settings: tuple[str, ...] = ()
    renode_drops_input: bool = False  # its model loses what its FIFO cannot hold


def _oversampled(clock: int, baud: int) -> tuple[int, float]:
    ticks = max(1, round(clock / 16 / baud))
    return ticks, clock / 16 / ticks


def _accumulated(clock: int, baud: int) -> tuple[int, float]:
    """A 16-bit accumulator overflows 16 times for each bit."""
    step = (baud << 20) // clock
    return step, step * clock / 2**20


def _counted(clock: int, baud: int) -> tuple[int, float]:
    ticks = max(1, round(clock / baud))
    return ticks - 1, clock / ticks


UARTS = {
    "ns16550": Uart(
        data=0, status=5, idle=0x60, divisor=_oversampled, has_stride=True, renode_model="NS16550"
    ),
    "opentitan": Uart(
        data=0x1C,
        status=0x14,
        idle=0x3C,
        divisor=_accumulated,
        rate_register=0x10,
        renode_model="OpenTitan_UART",
        renode_drops_input=True,
    ),
    "sifive": Uart(
        data=0,
        status=4,
        idle=1 << 31,
        divisor=_counted,
        least_divisor_to_receive=16,  # it samples each bit 16 times
        renode_model="SiFive_UART",
    ),
    "litex": Uart(
        data=0,
        status=8,
        idle=1,
        renode_model="LiteX_UART",
        # With a FIFO, the last bytes wait for a clock that has stopped.
        renode_settings=("txFifoCapacity: 0",),
    ),
}
