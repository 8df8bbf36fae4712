"""The HTML page of many results: each line's count and memory over commits, and its steps."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbench.base.text import count, plural, printable, shortened
from kbench.comparison.history.record import History, Line, Point, Step
from kbench.comparison.wording import growth, tone_of
from kbench.reports import history_layout as layout
from kbench.reports import numbers
from kbench.reports.blocks import Grid
from kbench.reports.html import drawing
from kbench.reports.html.drawing import SERIES_COLOURS, Axis, Chart, Dot, Mark, hover_text
from kbench.reports.html.parts import (
    HALF_HEIGHT,
    NAME_LENGTH,
    Headline,
    Page,
    Section,
)

_MOST_STEPS = 100  # of one line
_OPEN_STEPS = 10  # a longer list starts folded
_CROWDED = 60  # points, above which they are drawn small
_TICK_LENGTH = 16
_FLAW_COLOUR = "var(--doubt)"


def history_page(history: History) -> Page:
    overview = layout.overview_grid(history)
    rows = [
        [name._replace(link=f"#count-{number}", style="prose"), *rest]
        for number, (name, *rest) in enumerate(overview.rows)
    ]
    sections = [Section("lines", "Models and set-ups", grid=Grid(overview.columns, rows))]
    for number, line in enumerate(history.lines):
        sections += _sections(line, number)
    return Page(
        title=layout.title(history),
        subtitle="Each model, set-up and measure has its own line. A step is a change in its "
        "count or its memory.",
        headlines=list(_headlines(history)),
        notes=history.notes,
        warnings=[
            f"{line.name}: {text}" for line in history.lines for text in layout.warnings(line)
        ],
        sections=sections,
    )


def _headlines(history: History) -> Iterator[Headline]:
    steps = [(line, step) for line in history.lines for step in line.steps]
    yield Headline("Steps", count(len(steps)), f"in {plural(len(history.lines), 'line')}")
    moves = [pair for pair in steps if pair[1].has_count_changed and not pair[1].new.flaw]
    for label, tone, pick in (("Largest rise", "bad", max), ("Largest fall", "good", min)):
        if found := [pair for pair in moves if tone_of(pair[1].count) == tone]:
            line, step = pick(found, key=lambda pair: pair[1].count.ratio or 0)
            subject = step.new.result.name or "a log"
            where = printable(f"in the {line.measure} of {subject}, at {step.new.name}")
            yield Headline(label, growth(step.count), where, tone)


def _sections(line: Line, number: int) -> Iterator[Section]:
    steps = {step.new.label: step for step in line.steps}
    legend = [("Rise", "var(--bad)"), ("Fall", "var(--good)")] if steps else []
    legend += [(flaw.capitalize(), _FLAW_COLOUR) for flaw in _flaws(line)]
    caption = " ".join(layout.remarks(line, _MOST_STEPS))
    chart = _count_chart(line, steps)
    yield Section(f"count-{number}", line.name, caption, chart, legend=legend, half=True)
    yield _memory_section(line, number)
    if shown := layout.shown_steps(line, _MOST_STEPS):
        facts = [(layout.described(step.new), _sentences(step)) for step in shown]
        title = f"Steps of {line.name}"
        yield Section(f"steps-{number}", title, facts=facts, folded=len(facts) > _OPEN_STEPS)


def _flaws(line: Line) -> list[str]:
    return sorted({point.run.flaw for point in line.points if point.run.flaw})


def _sentences(step: Step) -> str:
    return "\n".join(f"{label}: {text}" for label, text in layout.step_facts(step))


def _commit_axis(line: Line) -> Axis:
    """Of a file's long name, the end tells most."""
    names = (printable(point.run.name) for point in line.points)
    labels = [shortened(name[::-1], _TICK_LENGTH)[::-1] for name in names]
    return Axis("oldest to newest", labels=labels)


def _span(values: Sequence[float], least_margin: float) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = max((high - low) * 0.15, least_margin)
    return max(low - margin, 0) if low >= 0 else low - margin, high + margin


def _count_chart(line: Line, steps: dict[str, Step]) -> Chart:
    """The line passes by the counts that cannot be trusted."""
    sound = [(at, point.count) for at, point in enumerate(line.points) if not point.run.flaw]
    size = 4 if len(line.points) > _CROWDED else 7
    dots = [_dot(at, p, steps.get(p.run.label), size) for at, p in enumerate(line.points)]
    notable = [dot for dot in dots if dot.size > size]
    plain = [dot for dot in dots if dot.size == size] if len(dots) <= drawing.MOST_MARKS else []
    marks: list[Mark] = [drawing.Line(sound)] if sound else []
    counts = [point.count for point in line.points]
    # Noise must not fill the chart, or it would look like steps.
    margin = max(max(counts) * max(line.noise or 0, 0.002), 2)
    y = Axis(line.measure, _span(counts, margin), whole=True)
    return Chart([*plain, *marks, *notable], _commit_axis(line), y, HALF_HEIGHT, zooms=True)


def _dot(at: int, point: Point, step: Step | None, size: int) -> Dot:
    run = point.run
    told = [shortened(layout.described(run), NAME_LENGTH)]
    told.append(f"{count(point.count)} {run.result.measure}")
    if len(point.repeats) > 1:
        told.append(f"The middle of {len(point.repeats):,} results")
    if run.flaw:
        hover = hover_text(*told, run.flaw.capitalize())
        return Dot(at, point.count, size=12, symbol="cross", colour=_FLAW_COLOUR, hover=hover)
    if not (step and step.has_count_changed):
        return Dot(at, point.count, size=size, hover=hover_text(*told))
    facts = dict(layout.step_facts(step))
    told.append(f"{growth(step.count)} since {step.base.name}")
    told += [shortened(facts.get(key, ""), 2 * NAME_LENGTH) for key in ("Layers", "Came with")]
    return Dot(
        at,
        point.count,
        size=size + 4,
        symbol="diamond",
        colour=f"var(--{tone_of(step.count)})",
        label=growth(step.count) if size > 4 else "",
        hover=hover_text(*told),
    )


def _memory_section(line: Line, number: int) -> Section:
    """Growth is drawn and not size, since on one axis the weights would flatten the rest."""
    key, sizes = f"memory-{number}", [point.run.memory for point in line.points]
    parts = list(dict.fromkeys(part for each in sizes for part in each))
    if not parts:
        return Section(key, "Its memory", "The results record no sizes.", half=True)
    lines: list[Mark] = []
    dots: list[Dot] = []
    legend = []
    for part, colour, symbol in zip(parts, SERIES_COLOURS, drawing.SYMBOLS, strict=False):
        known = [(at, each[part]) for at, each in enumerate(sizes) if part in each]
        first = known[0][1]
        changes = [known[0], *(now for old, now in pairwise(known) if now[1] != old[1])]
        points = [(at, size - first) for at, size in (*changes, known[-1])]
        lines.append(drawing.Line(points, "after", colour=colour))
        for at, size in changes[-_MOST_STEPS:]:
            told = f"{part}: {count(size)} bytes ({numbers.signed(size - first)})"
            hover = hover_text(printable(line.points[at].run.name), told)
            dots.append(Dot(at, size - first, size=7, symbol=symbol, colour=colour, hover=hover))
        legend.append((f"{part} {count(known[-1][1])}", colour))
    gains = [y or 0 for mark in lines if isinstance(mark, drawing.Line) for _, y in mark.points]
    margin = max((max(gains) - min(gains)) * 0.1, 2)
    y = Axis("bytes gained since the first", (min(gains) - margin, max(gains) + margin), whole=True)
    chart = Chart([*lines, *dots], _commit_axis(line), y, HALF_HEIGHT, zooms=True)
    caption = "The legend gives the latest size of each part, in bytes."
    return Section(key, "Its memory", caption, chart, legend=legend, half=True)
