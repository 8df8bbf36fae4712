"""No gate passes on a count that a damaged log may have made too low."""

from kbench.base.errors import InputError
from kbench.result.record import Result


def require_undoubted(result: Result, gate: str) -> None:
    if result.doubts:
        raise InputError(f"{gate}, since the log's count is in doubt. {result.doubts[0]}")


def require_whole(result: Result, flag: str) -> None:
    """A budget has no other result beside it to show that rows are missing."""
    gate = f"{flag} cannot be checked"
    require_undoubted(result, gate)
    if result.may_be_cut:
        raise InputError(
            f"{gate}, since the log may be cut short; end it with a whole inference, "
            "and give --model or call LogTicksPerTagCsv() to prove that"
        )
