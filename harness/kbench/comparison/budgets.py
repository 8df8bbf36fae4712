"""Fixed demands on one result: ceilings, and the kernels that it must have used."""

from fractions import Fraction

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.text import count
from kbench.comparison.sizes import part_bytes
from kbench.config.kernel_stack import REFERENCE_KERNELS, members, names, spellings
from kbench.config.options import Gates
from kbench.result.kernels import fallbacks_from
from kbench.result.record import Result

_BUDGETS = ("max_cycles", "deadline", "max_arena", "max_code", "max_weights", "require_kernels")


def budget_flags(gates: Gates) -> tuple[str, ...]:
    """Those that are set."""
    given = (name for name in _BUDGETS if getattr(gates, name) is not None)
    return tuple(f"--{name.replace('_', '-')}" for name in given)


def overruns(result: Result, gates: Gates) -> list[str]:
    """A sentence for each ceiling that the result is above."""
    found = []
    if gates.max_cycles is not None and result.cycles > gates.max_cycles:
        found.append(
            f"one inference takes {count(result.cycles)} {result.measure}, "
            f"and --max-cycles is {gates.max_cycles:,}"
        )
    if gates.deadline is not None:
        found += _lateness(result, gates.deadline)
    if gates.max_arena is not None:
        verb, size = _arena_need(result)
        if size > gates.max_arena:
            found.append(f"the arena {verb} {size:,} bytes, and --max-arena is {gates.max_arena:,}")
    for flag, ceiling, part, subject in (
        ("--max-code", gates.max_code, "code", "the code takes"),
        ("--max-weights", gates.max_weights, "weights", "the weights take"),
    ):
        if ceiling is None:
            continue
        if (taken := part_bytes(result, part)) is None:
            raise InputError(
                f"{flag} cannot be checked, since a log does not give the image's sizes; "
                "use it with `kbench run`, or leave the option out"
            )
        if taken > ceiling:
            found.append(f"{subject} {taken:,} bytes, and {flag} is {ceiling:,}")
    return found


def _lateness(result: Result, deadline: float) -> list[str]:
    stated = result.setup.target.counts_per_second if result.setup else None
    if not (clock := result.clock_hz or stated):
        raise InputError("--deadline cannot be checked without a clock; add one, as --clock 200MHz")
    allowed = Fraction(repr(deadline)) * Fraction(repr(clock))  # as typed, so that it is exact
    assumed = ", if each takes one cycle" if result.measure == "instructions" else ""
    if result.cycles <= allowed:
        if assumed:
            progress.notice(
                "--deadline is met on the assumption that each instruction takes one cycle"
            )
        return []
    return [
        f"one inference takes {1000 * result.cycles / clock:,.6g} ms ({count(result.cycles)} "
        f"{result.measure}{assumed}), and --deadline is {1000 * deadline:,.6g} ms"
    ]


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
    stack = result.kernel_stack or (result.kernels,)
    required = members(gates.require_kernels)
    wanted = [name for member in required for name in spellings(member) if name in stack]
    name = ",".join(names(required))
    if len(wanted) < len(required):
        used = result.kernels or "TFLM's own"
        return [f"the kernels are {used}, not {name}; add --kernels {','.join(required)}"]
    missed, is_used = result.fallbacks, bool(result.fast_operators)
    if result.kernel_stack:
        missed = fallbacks_from(wanted, result.assignments, result.kernel_stack)
        is_used = any(each.kernels in wanted for each in result.assignments)
    found = [f"{fallback.name} fell back: {fallback.reason}" for fallback in missed]
    if result.outputs == "unchecked":  # a kernel that computes nothing would pass
        found.append(f"--require-kernels needs checked outputs: {result.outputs_reason}")
    is_unused = not found and name != REFERENCE_KERNELS and not is_used
    return [f"no operator ran on the {name} kernels"] if is_unused else found
