"""`kbench.sweep`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kbench.base.files import PathLike
from kbench.base.units import Quantity
from kbench.comparison.limits import read_limits
from kbench.sweeps.plan import plan
from kbench.sweeps.suite import make_suite
from kbench.sweeps.sweep import Sweep, run_sweep


def sweep(
    *models: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    baseline: PathLike | None = None,
    fail_above: Quantity | None = None,
    fail_op_above: Quantity | None = None,
    fail_arena_above: Quantity | None = None,
    fail_code_above: Quantity | None = None,
    fail_weights_above: Quantity | None = None,
    fail_output_change: bool = False,
    **options: Any,
) -> Sweep:
    """Measures every model with every combination of options, into the folder `output`.

    `models` are bundled names, files and folders, or one suite file. The other keywords are those
    of `run`, and a list tries each of its values. A run that fails does not raise: see
    `Sweep.failures`.
    """
    limits = read_limits(
        fail_above=fail_above,
        fail_op_above=fail_op_above,
        fail_arena_above=fail_arena_above,
        fail_code_above=fail_code_above,
        fail_weights_above=fail_weights_above,
        fail_output_change=fail_output_change,
    )
    lists = (each if isinstance(each, list | tuple) else [each] for each in models)
    suite = make_suite([str(model) for each in lists for model in each], options)
    policy = replace(suite.policy, limits=limits)
    return run_sweep(plan(suite), output, policy, jobs, scheduler, baseline)
