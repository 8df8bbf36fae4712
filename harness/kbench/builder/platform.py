"""The firmware that differs from one target to the next."""

from kbench.runtimes.sources import Unit
from kbench.target.spec import Target, divisor

_FOLDER = "firmware/platform"
START = Unit(f"{_FOLDER}/start.S")


def platform_units(target: Target, log_bytes: int) -> list[Unit]:
    """`log_bytes` is the most that a run can print, for consoles that must store it."""
    flags = (
        f"-DKBENCH_FLUSHES={int(target.core_traits.needs_flushes)}",
        f"-DKBENCH_LINGERS={int(target.lingers)}",
    )
    halt = Unit(f"{_FOLDER}/halt_{target.halt_traits.driver}.cc", flags)
    units = [START, *_console(target, log_bytes, flags), halt]
    if target.core_traits.may_round_mtvec:
        units.append(Unit(f"{_FOLDER}/trap_vector.S"))
    if target.clear_mcountinhibit:
        units.append(Unit(f"{_FOLDER}/start_counter.S"))
    return units


def uart_unit(target: Target) -> Unit:
    uart = target.uart
    assert uart and uart.address is not None
    flags = (
        f"-DKBENCH_UART_ADDRESS={uart.address:#x}",
        f"-DKBENCH_UART_DIVISOR={divisor(target) or 0}",
        f"-DKBENCH_UART_STRIDE={uart.stride}",
    )
    return Unit(f"{_FOLDER}/uart_{uart.kind}.cc", flags)


def _console(target: Target, log_bytes: int, flags: tuple[str, ...]) -> list[Unit]:
    console = target.console
    if console.is_buffer:
        size = f"-DKBENCH_LOG_BYTES={console.size or log_bytes}"
        return [Unit(f"{_FOLDER}/console_buffer.cc", (*flags, size), is_shared=False)]
    if console.is_instructions:
        return [Unit(f"{_FOLDER}/console_kelvin.cc")]
    uart = uart_unit(target)
    return [Unit(f"{_FOLDER}/console_uart.cc", (*flags, *uart.flags)), uart]
