"""The firmware that differs from one target to the next."""

from kbench.runtimes.sources import Unit, with_includes
from kbench.target.spec import Console, Target, divisor
from kbench.target.uarts import CLOCK_TABLE_MAGIC, GUESSED_CLOCK_HZ

_FOLDER = "firmware/platform"
_BOARD_HEADER = f"{_FOLDER}/board.h"
_USERS = "board"  # stands for the target file's folder
START = Unit(f"{_FOLDER}/start.S")


def platform_units(target: Target, log_bytes: int) -> list[Unit]:
    """`log_bytes` is the most that a run can print, for consoles that must store it."""
    flags = (
        f"-DKBENCH_FLUSHES={int(target.core_traits.needs_flushes)}",
        f"-DKBENCH_LINGERS={int(target.lingers)}",
    )
    halt = Unit(f"{_FOLDER}/halt_{target.halt_traits.driver}.cc", (*flags, *board_flags(target)))
    units = [START, *_console(target, log_bytes, flags), halt]
    if target.core_traits.may_round_mtvec:
        units.append(Unit(f"{_FOLDER}/trap_vector.S"))
    if target.clear_mcountinhibit:
        units.append(Unit(f"{_FOLDER}/start_counter.S"))
    if target.start_csr:
        pairs = ",".join(f"{each.number:#x},{each.bits:#x}" for each in target.start_csr)
        units.append(Unit(f"{_FOLDER}/start_csrs.S", (f"-DKBENCH_START_CSRS={pairs}",)))
    if target.has_own_counter:
        units.append(Unit(f"{_FOLDER}/counter_own.cc", (*flags, *counter_flags(target))))
    return [*units, *board_units(target)]


def board_files(target: Target) -> dict[str, bytes]:
    """The user's source for the board, and its headers, by their paths in the build folder."""
    if target.board is None:
        return {}
    files = {f"{_USERS}/{place}": data for place, data in target.board.files.items()}
    return files | with_includes(_BOARD_HEADER, {})


def board_units(target: Target) -> list[Unit]:
    if target.board is None:
        return []
    name, address = target.board.place, target.console.address
    flags = (
        *(("-xc", "-std=gnu11") if name.endswith(".c") else ()),
        *(f"-I{_USERS}/{folder}" for folder in target.board.include),
        *("-include", _BOARD_HEADER),
        *(() if address is None else (f"-DKBENCH_UART_ADDRESS={address:#x}",)),
    )
    return [Unit(f"{_USERS}/{name}", flags, is_shared=False, is_users=True)]


def board_flags(target: Target) -> tuple[str, ...]:
    supplies = sorted(target.board.supplies) if target.board else []
    return tuple(f"-DKBENCH_BOARD_HAS_{name.upper()}" for name in supplies)


def counter_flags(target: Target) -> tuple[str, ...]:
    if not (target.board and target.board.counter):
        return ()
    bits, hertz = target.board.counter_bits, target.timer_hz or 0
    return f"-DKBENCH_COUNTER_BITS={bits}", f"-DKBENCH_TIMER_HZ={hertz}"


def uart_unit(target: Target) -> Unit:
    uart = target.uart
    assert uart and uart.address is not None
    flags = (
        f"-DKBENCH_UART_ADDRESS={uart.address:#x}",
        f"-DKBENCH_UART_DIVISOR={divisor(target) or 0}",
        f"-DKBENCH_UART_STRIDE={uart.stride}",
        *_rate_fallbacks(uart),
        *(board_flags(target) if uart.is_own else ()),
    )
    return Unit(f"{_FOLDER}/uart_{uart.kind}.cc", flags)


def _rate_fallbacks(uart: Console) -> tuple[str, ...]:
    """For a UART that would hang without a rate. A wrong one can at least be heard, and found."""
    device = uart.device
    if not (device and device.divisor and device.rate_register):
        return ()
    guess, _ = device.divisor(uart.clock_hz or GUESSED_CLOCK_HZ, uart.baud)
    at_one_megahertz, _ = device.divisor(1_000_000, uart.baud)
    return (
        f"-DKBENCH_UART_GUESS={min(max(guess, 1), 0xFFFF)}",
        f"-DKBENCH_UART_DIVISOR_AT_1_MHZ={at_one_megahertz}",
        f"-DKBENCH_CLOCK_TABLE={uart.clock_table or 0:#x}",
        f"-DKBENCH_CLOCK_TABLE_MAGIC={CLOCK_TABLE_MAGIC:#x}",
    )


def _console(target: Target, log_bytes: int, flags: tuple[str, ...]) -> list[Unit]:
    console = target.console
    if console.is_buffer:
        size = f"-DKBENCH_LOG_BYTES={console.size or log_bytes}"
        return [Unit(f"{_FOLDER}/console_buffer.cc", (*flags, size), is_shared=False)]
    if console.is_instructions:
        return [Unit(f"{_FOLDER}/console_kelvin.cc")]
    uart = uart_unit(target)
    return [Unit(f"{_FOLDER}/console_uart.cc", (*flags, *uart.flags)), uart]
