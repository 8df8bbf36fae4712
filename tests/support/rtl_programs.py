"""Runs the programs that were measured on Coral NPU's RTL."""

import re
import tempfile

from kbench.measurement.simulation import simulate


def modelled_cycles(shared, group, program, waits, target):
    """By region: "" for a program that times itself, and else as the rows of its log."""
    elf = shared / "timing/coralnpu" / group / "elf" / f"{program}.elf"
    timing = [f"extmem.wait_states={waits}"]
    if group != "operators":
        return {"": simulate(elf, target, ["result:1"], timing).outcome.dumps[0][0]}
    with tempfile.TemporaryFile() as console:
        simulate(elf, target, timing=timing, console=console)
        console.seek(0)
        log = console.read().decode()
    rows = re.findall(r"(?m)^(?:kbench: )?(\d+|iteration)(?:,\w+,| )(\d+)", log)
    return {region: int(cycles) for region, cycles in rows}
