"""Fixed demands on one result: ceilings, and the kernels that it must have used."""

from kbench.base.errors import InputError
from kbench.base.text import count
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.config.options import Gates, kernels_name
from kbench.result.record import Result


def overruns(result: Result, gates: Gates) -> list[str]:
    """A sentence for each ceiling that the result is above."""
    found = []
    if gates.max_cycles is not None and result.cycles > gates.max_cycles:
        found.append(
            f"one inference takes {count(result.cycles)} {result.measure}, "
            f"and --max-cycles is {gates.max_cycles:,}"
        )
    if gates.max_arena is None:
        return found
    if result.arena_bytes is None:
        raise InputError(
            "--max-arena cannot be checked, since the log does not give the arena's use; "
            "have the firmware print it, or leave the option out"
        )
    if result.arena_bytes > gates.max_arena:
        found.append(
            f"the arena takes {result.arena_bytes:,} bytes, and --max-arena is {gates.max_arena:,}"
        )
    return found


def fallbacks(result: Result, gates: Gates) -> list[str]:
    """A sentence for each operator that missed the fast path."""
    if gates.require_kernels is None:
        return []
    name = kernels_name(gates.require_kernels)
    if result.kernels != name:
        used = result.kernels or "TFLM's own"
        return [f"the kernels are {used}, not {name}; add --kernels {gates.require_kernels}"]
    found = [f"{fallback.name} fell back: {fallback.reason}" for fallback in result.fallbacks]
    if result.outputs == "unchecked":  # a kernel that computes nothing would pass
        found.append(f"--require-kernels needs checked outputs: {result.outputs_reason}")
    is_unused = not found and name != REFERENCE_KERNELS and not result.fast_operators
    return [f"no operator ran on the {name} kernels"] if is_unused else found
