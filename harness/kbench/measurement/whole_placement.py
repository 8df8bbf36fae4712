"""Where a whole model lies in memory, so that its operators cost the same when they run alone."""

from collections.abc import Callable
from dataclasses import replace

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.measurement.fresh_build import Rendered, make_image, scratch_folder
from kbench.measurement.plan import Plan
from kbench.target.placement import Precedent, has_choice


def whole_placement(plan: Plan, render: Callable[[Plan], Rendered]) -> Precedent | None:
    """None if the target leaves no choice. Only a build gives the sizes that decide it."""
    if not has_choice(plan.target, plan.options):
        return None
    progress.step("Placing the whole model")
    with scratch_folder("whole") as folder:
        whole = replace(plan, options=replace(plan.options, only=None), output=folder)
        try:
            return Precedent(make_image(whole, render(whole)).manifest.placement)
        except InputError as error:
            return Precedent(None, error.reason.partition(";")[0])
