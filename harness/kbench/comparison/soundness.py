"""No gate passes on a count that a damaged log may have made too low."""

from kbench.base.errors import InputError
from kbench.result.record import Result


def require_undoubted(result: Result, gate: str) -> None:
    if result.doubts:
        raise InputError(f"{gate}, since the log's count is in doubt. {result.doubts[0]}")


def require_same_span(base: Result, new: Result) -> None:
    """A program that stops early, as at a failed assertion, looks fast."""
    if base.program and new.program and base.program.span != new.program.span:
        raise InputError(
            f"cannot gate: BASE is counted {base.program.span}, and NEW {new.program.span}; "
            "give both the same --from and --until"
        )


def require_finished(result: Result, gate: str) -> None:
    if not (program := result.program):
        return
    if program.is_timed_out:
        raise InputError(
            f"{gate}, since it was stopped by the timeout and has only part of its count; "
            "measure it with --until, or a longer --timeout"
        )
    if program.status:
        raise InputError(f"{gate}, since the program reported failure; mend it and measure again")


def require_whole(result: Result, flag: str) -> None:
    """A budget has no other result beside it to show that rows are missing."""
    gate = f"{flag} cannot be checked"
    require_finished(result, gate)
    require_undoubted(result, gate)
    if result.may_be_cut:
        raise InputError(
            f"{gate}, since the log may be cut short; end it with a whole inference, "
            "and give --model or call LogTicksPerTagCsv() to prove that"
        )
