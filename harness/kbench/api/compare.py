"""`kbench.compare`."""

from kbench.base.files import PathLike
from kbench.base.units import Quantity
from kbench.comparison.gate import read_limits
from kbench.comparison.outcome import Outcome
from kbench.comparison.sides import compare_sides
from kbench.model.source import ModelLike
from kbench.result.record import Result


def compare(
    base: Result | PathLike,
    new: Result | PathLike,
    *,
    model: ModelLike | None = None,
    measure: str | None = None,
    fail_above: Quantity | None = None,
    fail_op_above: Quantity | None = None,
    fail_arena_above: Quantity | None = None,
    ignore_ops_below: Quantity | None = None,
) -> Outcome:
    """Each side is a `Result`, a result file, a log or a folder of results.

    Limits are in percent: `2` or `"2%"`. A regression does not raise: see `Outcome.passed`.
    `model` and `measure` are those of `parse`, for a side that is a log.
    """
    limits = read_limits(fail_above, fail_op_above, fail_arena_above, ignore_ops_below)
    return compare_sides(base, new, model, measure, limits)
