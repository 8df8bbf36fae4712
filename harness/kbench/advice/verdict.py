"""The load and the memory of models that share a core."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from kbench.advice.record import SharedRegion, Verdict, Workload
from kbench.advice.trials import Measured
from kbench.result.record import Result
from kbench.target.spec import Target

_ONCE = (".stack", ".output_header")  # one firmware has one, whatever its number of models
_BENCHMARKS_OWN = (".log",)


def own_bytes(results: Sequence[Result]) -> Counter[str]:
    """By region. Each model keeps its arena, which may hold its state between inferences."""
    used: Counter[str] = Counter()
    for region in (region for result in results for region in result.memory):
        apart = (*_ONCE, *_BENCHMARKS_OWN)
        used[region.name] += sum(n for name, n in region.sections.items() if name not in apart)
    return used


def shared_memory(
    results: Sequence[Result], target: Target, added: Mapping[str, int] | None = None
) -> tuple[SharedRegion, ...]:
    used = own_bytes(results)
    once: Counter[str] = Counter()
    for region in (region for result in results for region in result.memory):
        once[region.name] = max(once[region.name], sum(region.sections.get(n, 0) for n in _ONCE))
    return tuple(
        SharedRegion(r.name, r.size + (added or {}).get(r.name, 0), used[r.name] + once[r.name])
        for r in target.memory
    )


def excess(memory: Sequence[SharedRegion]) -> int:
    return sum(max(0, region.used - region.size) for region in memory)


def demand(run: Measured) -> Fraction:
    """Its count in each second."""
    return Fraction(run.result.cycles) * (run.trial.task.rate or 0)


def judge(runs: Sequence[Measured], target: Target, clock: float | None) -> Verdict:
    total = sum(map(demand, runs)) if any(run.trial.task.rate for run in runs) else None
    memory = shared_memory([run.result for run in runs], target)
    return Verdict(
        models=tuple(_workload(run, clock) for run in runs),
        load=None if total is None or not clock else total / clock,
        least_clock_hz=None if total is None else float(total),
        keeps_up=None if total is None or not clock else total <= clock,
        fits=not excess(memory),
        memory=memory,
    )


def _workload(run: Measured, clock: float | None) -> Workload:
    task = run.trial.task
    return Workload(
        model=task.label,
        rate_hz=float(task.rate) if task.rate else None,
        changes=run.trial.changes,
        cycles=run.result.cycles,
        load=demand(run) / clock if clock and task.rate else None,
        outputs=run.result.outputs,
        command=run.trial.command,
    )
