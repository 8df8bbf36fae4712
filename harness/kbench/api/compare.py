"""`kbench.compare`."""

from kbench.base.files import PathLike
from kbench.base.units import Quantity
from kbench.comparison.limits import read_limits
from kbench.comparison.outcome import Outcome
from kbench.comparison.policy import read_policy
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
    fail_code_above: Quantity | None = None,
    fail_weights_above: Quantity | None = None,
    fail_output_change: bool = False,
    policy: PathLike | None = None,
) -> Outcome:
    """Each side is a `Result`, a result file, a log or a folder of results.

    Limits are in percent: `2` or `"2%"`. A regression does not raise: see `Outcome.passed`.
    `model` and `measure` are those of `parse`, for a side that is a log. `policy` is a TOML
    file with limits for single models, and the changes that are accepted.
    """
    limits = read_limits(
        fail_above=fail_above,
        fail_op_above=fail_op_above,
        fail_arena_above=fail_arena_above,
        fail_code_above=fail_code_above,
        fail_weights_above=fail_weights_above,
        fail_output_change=fail_output_change,
        ignore_ops_below=ignore_ops_below,
    )
    return compare_sides(base, new, model, measure, read_policy(policy, limits))
