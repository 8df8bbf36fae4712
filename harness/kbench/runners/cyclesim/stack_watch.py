"""Has the simulator watch a benchmark's stack pointer, and what lies past its arena."""

import subprocess
import tempfile
from pathlib import Path

from kbench.base.errors import KbenchError
from kbench.base.processes import spawn
from kbench.builder.elf import Elf
from kbench.runners.cyclesim import timing
from kbench.runners.cyclesim.job import Outcome, obstacle, read_outcome, write_job
from kbench.target.spec import Target

PAINT = 0x57AC57AC  # as in firmware/platform/stack_paint.h


def stack_span(elf: Elf) -> range:
    return range(elf.symbol("__stack_start").address, elf.symbol("__stack_end").address)


def stack_line(elf: Elf) -> str:
    stack = stack_span(elf)
    return f"stack {stack.start} {stack.stop}"


def rehearse(elf: Elf, target: Target, timeout: float, guard: range = range(0)) -> Outcome | None:
    """A run for the sake of its memory alone. None if the simulator cannot make it.

    It stops at a write to the painted addresses of `guard`, and is much slower with any.
    """
    if obstacle(target):
        return None
    more = [stack_line(elf), *([f"guard {guard.start} {len(guard) // 4} {PAINT}"] if guard else [])]
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        folder = Path(scratch)
        try:
            command = write_job(folder, elf, target, timing.defaults(target), more=more)
            with spawn(command, stdout=subprocess.DEVNULL, cwd=folder) as child:
                child.wait(timeout)
        except (KbenchError, subprocess.TimeoutExpired):
            return None
        return read_outcome(folder)
