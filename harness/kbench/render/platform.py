"""The firmware that differs from one target to the next."""

from kbench.render.sources import Unit
from kbench.target.spec import Target


def platform_units(target: Target, log_bytes: int) -> list[Unit]:
    """`log_bytes` is the most that a run can print, for consoles that must store it."""
    return [Unit("firmware/platform/start.S"), _console(target, log_bytes), _halt(target)]


def _console(target: Target, log_bytes: int) -> Unit:
    console = target.console
    source = f"firmware/platform/console_{console.kind}.cc"
    if console.kind == "buffer":
        return Unit(source, (f"-DKBENCH_LOG_BYTES={console.size or log_bytes}",), is_shared=False)
    if console.address is None:
        return Unit(source)
    return Unit(source, (f"-DKBENCH_CONSOLE_ADDRESS={console.address:#x}",))


def _halt(target: Target) -> Unit:
    if target.halt == "htif":
        return Unit("firmware/platform/halt_htif.cc")
    has_cache = target.halt == "kelvin"
    return Unit("firmware/platform/halt_mpause.cc", (f"-DKBENCH_FLUSHALL={int(has_cache)}",))
