"""Measures one kind of change after another, each on top of the best build so far."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from kbench.advice import builds
from kbench.advice.builds import Situation
from kbench.advice.hardware import chips
from kbench.advice.models import rewritten
from kbench.advice.record import Advice, Kind, Rejection, Suggestion
from kbench.advice.trials import Bench, Failed, Measured, Trial
from kbench.advice.verdict import demand, excess, judge, own_bytes, shared_memory
from kbench.base.errors import InputError, RunError
from kbench.base.measures import MEANINGS

LEAST_GAIN = Fraction(1, 100)

_Family = Callable[[Situation], Iterator[Trial]]


def find_advice(trials: Sequence[Trial], clock: float | None, bench: Bench) -> Advice:
    given = [*map(_required, trials, bench.measure("given", trials))]
    if given[0].result.timer_hz:
        raise InputError(
            "advice is reckoned in cycles, and the target counts a timer's ticks; "
            "use one without `board.timer_hz`"
        )
    search = _Search(given, bench)
    if search.excess(given):
        search.improve("room", builds.placements)
    search.improve("kernels", builds.kernel_sets)
    search.improve("level", builds.levels)
    search.improve("placement", builds.placements)
    search.explore("what-if", {"model": rewritten, "hardware": chips})
    chip, first = search.chip, given[0].result
    clock = clock or chip.known_clock_hz
    ranked = search.ranked()
    return Advice(
        format_version=1,
        target=chip.name,
        measure=first.measure,
        clock_hz=clock,
        verdict=judge(given, chip, clock),
        suggestions=tuple(each for each in ranked if each.kind != "hardware"),
        hardware=tuple(each for each in ranked if each.kind == "hardware"),
        together=judge(search.best, chip, clock) if search.best != given else None,
        rejected=tuple(search.rejected),
        notes=(
            f"{first.runner} {MEANINGS[first.measure]}.",
            *dict.fromkeys(note for run in given for note in run.result.notes),
        ),
        failures=tuple(
            f"{run.trial.task.label}: {failure}" for run in given for failure in run.result.failures
        ),
    )


def _required(trial: Trial, outcome: Measured | Failed) -> Measured:
    if isinstance(outcome, Failed):
        error = InputError if outcome.is_refusal else RunError
        raise error(f"{trial.task.label}: {outcome.reason}")
    return outcome


class _Search:
    def __init__(self, given: Sequence[Measured], bench: Bench) -> None:
        self._given = {run.trial.task.label: run for run in given}
        self._bench = bench
        self._suggestions: list[Suggestion] = []
        self.best = list(given)
        self.chip = given[0].setup.target
        self.rejected: list[Rejection] = []

    def excess(self, runs: Sequence[Measured]) -> int:
        added = {name: n for run in runs for name, n in run.trial.added_bytes.items()}
        return excess(shared_memory([run.result for run in runs], self.chip, added))

    def improve(self, stage: str, family: _Family) -> None:
        """Takes the best change for one model after another, for as long as they fit together."""
        options = self.explore(stage, {"build": family})
        while options:
            at, run = min(options, key=lambda option: self._cost(self._with(*option)))
            if self._cost(self._with(at, run)) >= self._cost(self.best):
                return
            self.best = self._with(at, run)
            options = [option for option in options if option[0] != at]

    def explore(self, stage: str, families: dict[Kind, _Family]) -> list[tuple[int, Measured]]:
        """Gives the runs that gain or make room, each with its model's position."""
        planned = [
            (at, kind, trial)
            for at, run in enumerate(self.best)
            for kind, family in families.items()
            for trial in family(
                Situation(run, [*self.best[:at], *self.best[at + 1 :]], self.chip, self._bench)
            )
        ]
        outcomes = self._bench.measure(stage, [trial for *_, trial in planned])
        useful = []
        for (at, kind, trial), run in zip(planned, outcomes, strict=True):
            if isinstance(run, Failed):
                self._reject(trial, run.reason, is_fault=not run.is_refusal)
            elif self._weigh(at, kind, run):
                useful.append((at, run))
        return useful

    def _weigh(self, at: int, kind: Kind, run: Measured) -> bool:
        base, result = self.best[at].result, run.result
        if not (result.outputs == "match" or result.outputs == base.outputs == "unchecked"):
            words = "are wrong" if result.outputs == "mismatch" else "could not be checked"
            self._reject(run.trial, f"its outputs {words}: {result.outputs_reason}", is_fault=True)
            return False
        gain = 1 - Fraction(result.cycles) / Fraction(base.cycles or 1)
        short = self.excess(self._with(at, run))
        if short:
            self._reject(run.trial, f"beside the other models it is {short:,} bytes short")
        elif gain < LEAST_GAIN or not base.cycles:
            self._reject(run.trial, f"it changes the count by {float(-gain):+.2%}")
        else:
            self._suggestions.append(_suggestion(kind, run, self.best[at], gain))
            return True
        return short < self.excess(self.best)

    def _reject(self, trial: Trial, reason: str, is_fault: bool = False) -> None:
        self.rejected.append(Rejection(trial.task.label, trial.changes[-1], reason, is_fault))

    def _with(self, at: int, run: Measured) -> list[Measured]:
        return [*self.best[:at], run, *self.best[at + 1 :]]

    def _cost(self, runs: Sequence[Measured]) -> tuple[int, Fraction, float]:
        return (
            self.excess(runs),
            Fraction(sum(map(demand, runs))),
            sum(r.result.cycles for r in runs),
        )

    def ranked(self) -> list[Suggestion]:
        """By what each run saves against the build that was given."""

        def growth(each: Suggestion) -> tuple[float, float]:
            given = self._given[each.model]
            cycles = each.cycles - given.result.cycles
            return cycles * float(given.trial.task.rate or 0), cycles

        return sorted(self._suggestions, key=growth)


def _suggestion(kind: Kind, run: Measured, base: Measured, gain: Fraction) -> Suggestion:
    before, after = own_bytes([base.result]), own_bytes([run.result])
    return Suggestion(
        model=run.trial.task.label,
        kind=kind,
        change=run.trial.changes[-1],
        on_top_of=base.trial.changes,
        cycles=run.result.cycles,
        base_cycles=base.result.cycles,
        gain=float(gain),
        memory_change={name: n - before[name] for name, n in after.items() if n != before[name]},
        cost_only=kind == "model",
        command=run.trial.command,
    )
