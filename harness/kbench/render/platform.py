"""The firmware that differs from one target to the next."""

from kbench.render.sources import Unit
from kbench.target.spec import Target


def platform_units(target: Target, log_bytes: int) -> list[Unit]:
    """`log_bytes` is the most that a run can print, for consoles that must store it."""
    console = (f"-DKBENCH_CONSOLE_ADDRESS={target.console.address:#x}",)
    return [
        Unit("firmware/platform/start.S"),
        Unit(f"firmware/platform/console_{target.console.kind}.cc", console),
        Unit(f"firmware/platform/halt_{target.halt}.cc"),
    ]
