"""Runs the programs that were measured on Coral NPU's RTL."""

from rtl_programs import profiled, self_timed


def modelled_cycles(_shared, group, program, waits, target):
    """By region: "" for a program that times itself, and else as the rows of its log."""
    timing = [f"extmem.wait_states={waits}"]
    if group == "operators":
        return profiled(program, target, timing)
    return {"": self_timed(group, program, timing)[0]}
