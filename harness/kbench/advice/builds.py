"""Other ways to build a model. Each function takes its run, and those of the core's others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbench.advice.target_files import save_resized
from kbench.advice.trials import Bench, Measured, Trial
from kbench.advice.verdict import excess, own_bytes, shared_memory
from kbench.base.resources import bundled_kernel_sets
from kbench.config.kernel_stack import REFERENCE_KERNELS, members
from kbench.runners.catalog import RUNNERS
from kbench.runtimes.builtin.selection import kernel_set
from kbench.runtimes.catalog import runtime_of
from kbench.target.spec import Content, Target

_LEVELS = ("2", "3", "s")
_ALIGNMENT = 64  # of a region's end


@dataclass(frozen=True)
class Situation:
    """One model's run, among those of the others on its core."""

    run: Measured
    others: Sequence[Measured]
    chip: Target  # with all of its memory
    bench: Bench

    @property
    def is_simulated(self) -> bool:
        """Only then can the hardware be other than it is."""
        return RUNNERS[str(self.run.setup.runner)].is_repeatable

    def homes(self, section: str) -> list[str]:
        return [use.name for use in self.run.result.memory if use.sections.get(section)]

    def able(self, content: Content) -> list[str]:
        return [region.name for region in self.chip.memory if content in region.holds]


def kernel_sets(now: Situation) -> Iterator[Trial]:
    setup = now.run.setup
    stack = [member for member in members(setup.options.kernels) if member != REFERENCE_KERNELS]
    # If only the project or the environment names a library, --kernels alone changes the runtime.
    runtime = {"runtime": setup.options.runtime} if runtime_of(setup.options).is_library else {}
    for name in bundled_kernel_sets():
        kernels = kernel_set(name)
        cannot_run = kernels.uses_simd and RUNNERS[str(setup.runner)].lacks_simd
        if not (name in (*stack, REFERENCE_KERNELS) or cannot_run or kernels.lack(setup.target)):
            yield now.run.trial.changed(
                f"use the {name} kernels", kernels=(*stack, name), **runtime
            )


def levels(now: Situation) -> Iterator[Trial]:
    for level in _LEVELS:
        if level != now.run.setup.options.opt:
            yield now.run.trial.changed(f"compile with -O{level}", opt=level)


def placements(now: Situation) -> Iterator[Trial]:
    """Toward the fastest memory; and away from it, if the models do not fit together."""
    trial, weights, arenas = now.run.trial, now.able("weights"), now.able("arena")
    is_crowded = excess(shared_memory([run.result for run in (now.run, *now.others)], now.chip))
    if is_crowded and len(weights) > 1:
        yield trial.changed(f"put the weights in {weights[-1]}", weights_in=weights[-1])
        words = f"put the weights in {weights[-1]} and the arena in {arenas[-1]}"
        yield trial.changed(words, weights_in=weights[-1], arena_in=arenas[-1])
    if now.run.result.measure == "instructions" and not is_crowded:
        return  # which are as many in any memory
    if len(weights) > 1 and (is_crowded or now.homes(".weights") != weights[:1]):
        # Loads from the code's memory compete with fetches, so it may be better left out.
        apart = [name for name in weights if name != now.chip.code_region.name]
        room, beside = _room(now)
        for regions in dict.fromkeys(map(tuple, (weights, apart))):
            if len(regions) > 1:
                words = f"spread the weights over {', '.join(regions)}{beside}"
                yield trial.changed(words, weights_in=",".join(regions), **room)
    if now.homes(".arena") not in ([], arenas[:1]):
        yield trial.changed(f"put the arena in {arenas[0]}", arena_in=arenas[0])


def _room(now: Situation) -> tuple[dict[str, str], str]:
    """Spread weights fill a region, so what the other models need is first taken from it."""
    if not (now.others and now.is_simulated):
        return {}, ""
    taken = own_bytes([run.result for run in now.others])
    sizes = {
        region.name: max(1, (region.size - taken[region.name]) // _ALIGNMENT) * _ALIGNMENT
        for region in now.chip.memory
        if taken[region.name]
    }
    names = " and ".join(run.trial.task.label for run in now.others)
    path = save_resized(now.chip, sizes, "shared", now.bench)
    return {"target": path}, f", in the room left by {names}"
