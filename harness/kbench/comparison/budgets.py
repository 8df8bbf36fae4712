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
    if gates.max_arena is not None:
        verb, size = _arena_need(result)
        if size > gates.max_arena:
            found.append(f"the arena {verb} {size:,} bytes, and --max-arena is {gates.max_arena:,}")
    for flag, ceiling, sections, subject in (
        ("--max-code", gates.max_code, (".text", ".rodata"), "the code takes"),
        ("--max-weights", gates.max_weights, (".weights",), "the weights take"),
    ):
        if ceiling is None:
            continue
        if not result.sections:
            raise InputError(
                f"{flag} cannot be checked, since a log does not give the image's sizes; "
                "use it with `kbench run`, or leave the option out"
            )
        if (size := sum(result.sections.get(name, 0) for name in sections)) > ceiling:
            found.append(f"{subject} {size:,} bytes, and {flag} is {ceiling:,}")
    return found


def _arena_need(result: Result) -> tuple[str, int]:
    """A library needs more to set up than stays in use, so its budget is held to what works."""
    if result.arena_bytes is None:
        raise InputError(
            "--max-arena cannot be checked, since the log does not give the arena's use; "
            "have the firmware print it, or leave the option out"
        )
    if "tflm-library" not in result.tools:
        return "takes", result.arena_bytes
    if result.tflm_arena_bytes is not None:
        return "needs", result.tflm_arena_bytes
    return "is only known to work with", result.arena_size or result.arena_bytes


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
