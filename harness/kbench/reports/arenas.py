"""The two arenas of a result: the one that its runtime used, and the one that TFLM needs."""

from kbench.result.record import Result

TFLM_LABEL = "TFLM arena"

_METHODS = {"predicted": "predicted for its portable kernels", "measured": "measured"}


def used_words(result: Result) -> str:
    """What follows the figure in `arena_bytes`."""
    user = {"builtin": " by the builtin runtime", "tflm": " by TFLM"}.get(result.runtime or "", "")
    return f"bytes used{user}"


def needed_words(result: Result) -> str:
    """What follows the figure in `tflm_arena_bytes`."""
    return ", ".join(filter(None, ["bytes needed", _METHODS.get(result.tflm_arena_source or "")]))


def used_line(result: Result) -> str | None:
    if result.arena_bytes is None:
        return None
    has_spare = result.arena_size not in (None, result.arena_bytes)
    ran = f"; it ran in {result.arena_size:,}" if has_spare else ""
    return f"{result.arena_bytes:,} {used_words(result)}{ran}"


def needed_line(result: Result) -> str | None:
    if result.tflm_arena_bytes is None:
        return None
    return f"{result.tflm_arena_bytes:,} {needed_words(result)}"


def needed_cell(result: Result) -> str:
    """For a table, whose title has the rest."""
    if result.tflm_arena_bytes is None:
        return ""
    return " ".join(filter(None, [f"{result.tflm_arena_bytes:,}", result.tflm_arena_source]))
