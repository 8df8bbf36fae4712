"""The sentences and lists that every form of advice shows."""

import math
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbench.advice.record import Advice, Suggestion, Verdict
from kbench.base.text import count, plural
from kbench.reports.blocks import Cell, Column, Grid, figure, filled
from kbench.reports.numbers import percent, signed

TOGETHER = "The best build choices together"


@dataclass(frozen=True)
class Topic:
    key: str
    title: str
    caption: str
    suggestions: Sequence[Suggestion]


def title(advice: Advice) -> str:
    return f"Advice on {' and '.join(each.model for each in advice.verdict.models)}"


def hertz(value: float, rounds_up: bool = False) -> str:
    """A least clock is rounded up, so that the one shown is enough."""
    unit, name = next(
        (each for each in ((1e6, "MHz"), (1e3, "kHz")) if value >= each[0]), (1.0, "Hz")
    )
    amount = math.ceil(10 * value / unit) / 10 if rounds_up else value / unit
    return f"{amount:,.9g} {name}" if unit > 1 else f"{amount:.4g} {name}"


def load(share: float) -> str:
    """Rounded up, so that too much never shows as 100%."""
    return f"{math.ceil(round(1000 * share, 9)) / 10:,.1f}%"


def command_line(command: Sequence[str]) -> str:
    return shlex.join(["kbench", *command])


def verdict_sentences(advice: Advice, verdict: Verdict) -> Iterator[str]:
    assumed = ", if each instruction takes one cycle" if advice.measure == "instructions" else ""
    if verdict.load is not None and advice.clock_hz:
        outcome = "keeps up" if verdict.keeps_up else "does not keep up"
        clock = hertz(advice.clock_hz)
        yield f"At {clock} the load is {load(verdict.load)}: it {outcome}{assumed}."
    if verdict.least_clock_hz is not None:
        yield f"The least clock that keeps up is {hertz(verdict.least_clock_hz, True)}{assumed}."
    subject = "The models fit" if verdict.fits else "The models do not fit"
    subject = f"{subject} together" if len(verdict.models) > 1 else "The model fits"
    regions = (f"{r.name} {r.used:,} of {r.size:,}" for r in verdict.memory if r.used)
    yield f"{subject}, in bytes: {'; '.join(regions)}."


def workload_grid(advice: Advice, verdict: Verdict) -> Grid:
    timed = advice.clock_hz and advice.measure != "instructions"
    rows = [
        [
            Cell(each.model),
            figure(each.rate_hz, hertz),
            figure(each.cycles),
            figure(
                1000 * each.cycles / (advice.clock_hz or 1) if timed else None, "{:,.2f}".format
            ),
            figure(each.load, load),
            Cell(each.outputs),
        ]
        for each in verdict.models
    ]
    numeric = map(Column, ("Rate", advice.measure.capitalize(), "ms", "Load"))
    return filled([Column("Model", False), *numeric, Column("Outputs", False)], rows)


def topics(advice: Advice) -> Iterator[Topic]:
    """Those that have something to suggest. In each, what saves the most of the core is first."""
    rates = {each.model: each.rate_hz or 0 for each in advice.verdict.models}

    def growth(each: Suggestion) -> tuple[float, float]:
        return (each.cycles - each.base_cycles) * rates[each.model], each.cycles - each.base_cycles

    base = "the best build" if advice.together else "the build as it was given"
    chips = "The timing model was checked only against the core as it is."
    for key, heading, caption in (
        ("build", "Change the build", "Each is measured on top of the best earlier choices."),
        (
            "model",
            "Change the model (cost only)",
            f"Each is a rewritten copy, measured with {base}. Its accuracy is unknown.",
        ),
        (
            "hardware",
            "Change the hardware",
            f"Each is measured with {base}. {chips * (advice.measure == 'modelled cycles')}",
        ),
    ):
        found = [each for each in (*advice.suggestions, *advice.hardware) if each.kind == key]
        if found:
            yield Topic(key, heading, caption.strip(), sorted(found, key=growth))


def memory_cost(suggestion: Suggestion) -> str:
    changes = suggestion.memory_change.items()
    return ", ".join(f"{name} {signed(nbytes)}" for name, nbytes in changes) or "0"


def counts(suggestion: Suggestion) -> str:
    return f"{count(suggestion.base_cycles)} to {count(suggestion.cycles)}"


def suggestion_grid(advice: Advice, topic: Topic) -> Grid:
    rows = [
        [
            figure(each.gain, percent),
            Cell(each.model),
            Cell(each.change),
            figure(each.base_cycles),
            figure(each.cycles),
            Cell(memory_cost(each)),
            Cell(command_line(each.command)),
        ]
        for each in topic.suggestions
    ]
    head = [Column("Gain"), Column("Model", False), Column("Change", False)]
    unit = advice.measure.capitalize()
    tail = [Column("Memory, in bytes", False), Column("Command", False)]
    return Grid([*head, Column(f"{unit} before"), Column(f"{unit} after"), *tail], rows)


def notes(advice: Advice) -> Iterator[str]:
    models = advice.verdict.models
    if not (advice.suggestions or advice.hardware):
        yield "No change that was tried fits and gains 1% or more."
    if idle := [each.model for each in models if each.rate_hz is None]:
        yield f"No load is counted for {' and '.join(idle)}; give a rate, as in MODEL@50Hz."
    if not advice.clock_hz and len(idle) < len(models):
        yield "Give --clock to see the load."
    if len(models) - len(idle) > 1:
        yield "Each list starts with the change that frees the most of the core."
        yield "The load is an average: one model must be able to wait for another, or interrupt it."
    for each in advice.rejected:
        if each.is_fault:
            yield f"Not advised for {each.model}: {each.change}, since {each.reason}"
    if rest := sum(not each.is_fault for each in advice.rejected):
        yield f"Left out for a gain under 1%, or as not possible: {plural(rest, 'other change')}."
    yield from advice.notes
