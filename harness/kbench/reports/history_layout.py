"""A history in words and tables, the same for the terminal, Markdown and HTML."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kbench.base.text import count, plural, printable
from kbench.comparison.history.noise import FEWEST_MOVES
from kbench.comparison.history.record import History, Line, Run, Step
from kbench.comparison.record import Change, OperatorChange, TypeChange
from kbench.comparison.wording import growth, operator_label, tone_of
from kbench.reports import numbers
from kbench.reports.blocks import Block, Cell, Column, Grid, Heading, figure, filled

_MOST_NAMED = 3  # layers of a step, differences of its set-up, and runs in a warning
_STEPS_IN_TEXT = 20
_VALUE_LENGTH = 60


def title(history: History) -> str:
    commits = {run.revision.commit for run in history.runs} - {None}
    over = f" over {plural(len(commits), 'commit')}" if commits else ""
    return f"History of {plural(len(history.runs), 'result')}{over}"


def overview_grid(history: History) -> Grid:
    """Results that cannot be trusted are left out of the change."""
    rows = []
    for line in history.lines:
        latest = line.points[-1]
        sound = [point.count for point in line.points if not point.run.flaw]
        has_change = len(sound) > 1 and not latest.run.flaw
        change = Change(sound[0], sound[-1]) if has_change else Change(None, None)
        is_noise = has_change and abs(change.delta) <= (line.noise or 0) * sound[0]
        since = "noise" if is_noise and change.delta else growth(change)
        rows.append(
            [
                Cell(line.name),
                figure(latest.count),
                Cell(line.measure + (f", {latest.run.flaw}" if latest.run.flaw else "")),
                Cell(since, change.delta / (change.base or 1), "" if is_noise else tone_of(change)),
                figure(len(line.steps)),
            ]
        )
    head = [Column("Model and set-up", False), Column("Latest"), Column("Measure", False)]
    return filled([*head, Column("Since first"), Column("Steps")], rows)


def warnings(line: Line) -> Iterator[str]:
    flawed = defaultdict(list)
    for point in line.points:
        if point.run.flaw:
            flawed[point.run.flaw].append(printable(point.run.name))
    for flaw, names in flawed.items():
        yield f"{flaw.capitalize()} at {_first_few(names, len(names))}."


def remarks(line: Line, most: int) -> Iterator[str]:
    """On the line as a whole, of whose steps at most `most` are shown."""
    first, last = (printable(point.run.name) for point in (line.points[0], line.points[-1]))
    if len(line.points) == 1:
        yield f"Measured only at {last}."
    else:
        steps = plural(len(line.steps), "step") if line.steps else "no step"
        yield f"{plural(len(line.points), 'point')} from {first} to {last}, with {steps}."
    if line.noise:
        yield f"A change of up to {numbers.percent(line.noise)} is within the noise, and no step."
    if line.steps and line.noise != 0 and len(line.points) <= FEWEST_MOVES:
        yield "So few runs do not tell how the count varies between runs; a step may be only that."
    if len(line.steps) > most:
        yield f"Only the {most} largest steps are listed."


def shown_steps(line: Line, most: int) -> list[Step]:
    """The largest, newest first."""

    def size(at: int) -> float:
        step = line.steps[at]
        changes = [*step.memory.values(), *([step.count] if step.has_count_changed else [])]
        return max(abs(change.delta) / (change.base or 1) for change in changes)

    largest = sorted(range(len(line.steps)), key=size)[-most:]
    return [line.steps[at] for at in sorted(largest, reverse=True)]


def described(run: Run) -> str:
    """Edits are not the work of the commit that they were made on, so they have no subject."""
    subject = run.revision.subject if run.clean_commit else None
    return printable(f"{run.name} {subject or ''}".strip())


def step_facts(step: Step) -> list[tuple[str, str]]:
    measure, change = step.new.result.measure, step.count
    if step.has_count_changed:
        moved = f"{count(change.base or 0)} to {count(change.new or 0)} {measure}"
        moved += f" ({numbers.signed(change.delta)}, {growth(change)})"
    else:
        moved = "within the noise" if change.delta else "unchanged"
    sizes = (f"{part} {numbers.signed(size.delta)} bytes" for part, size in step.memory.items())
    facts = {
        "Warning": step.new.flaw or "",
        "Count": moved,
        "Layers": _layers(step),
        "Memory": ", ".join(sizes),
        "Came with": _setup(step),
        "Since": _since(step),
    }
    return [(label, printable(text)) for label, text in facts.items() if text]


def _first_few(texts: Sequence[str], total: int, joint: str = ", ") -> str:
    rest = f"{joint}and {total - _MOST_NAMED:,} more" if total > _MOST_NAMED else ""
    return joint.join(texts[:_MOST_NAMED]) + rest


def _layers(step: Step) -> str:
    if step.has_count_changed and not step.new.result.ops:
        return "not known without --profile"
    return _first_few([_layer(row) for row in step.layers[:_MOST_NAMED]], len(step.layers), "; ")


def _layer(row: OperatorChange | TypeChange) -> str:
    delta = numbers.signed(row.change.delta)
    if isinstance(row, TypeChange):
        return f"all {row.op} {delta}"
    return f"{operator_label(row)} {delta}"


def _setup(step: Step) -> str:
    def cut(value: str | None) -> str:
        text = value or ""
        return text if len(text) <= _VALUE_LENGTH else f"{text[:_VALUE_LENGTH]}..."

    told = [f"{item.name} from {cut(item.base)} to {cut(item.new)}" for item in step.setup]
    others = [item.name for item in step.setup[_MOST_NAMED:]]
    rest = [f"also {_first_few(others, len(others))}"] if others else []
    return "a change of " + "; ".join([*told[:_MOST_NAMED], *rest]) if told else ""


def _since(step: Step) -> str:
    """Nothing where the commit alone is to blame."""
    base, new = step.base, step.new
    is_direct = base.clean_commit is not None and new.revision.parents[:1] == (base.clean_commit,)
    if step.starts_line:
        return f"{base.name}, in another set-up, whose line ends there"
    if not (base.revision.commit and new.revision.commit):
        return base.name
    if base.clean_commit == new.revision.commit and new.revision.is_dirty:
        return f"{base.name}, the same commit without these edits"
    if base.revision.commit == new.revision.commit:
        return f"{base.name}, an earlier run of the same commit"
    if is_direct and new.revision.is_dirty:
        return f"{base.name}; the commit or the edits may be the cause"
    if is_direct:
        return ""
    return f"{base.name}; any commit after that one may be the cause"


def history_blocks(history: History) -> Iterator[Block]:
    yield Heading(title(history), 2)
    yield from history.notes
    yield overview_grid(history)
    for line in history.lines:
        flaws = list(warnings(line))
        if not (line.steps or flaws or line.noise):
            continue
        yield Heading(line.name)
        yield " ".join([*flaws, *remarks(line, _STEPS_IN_TEXT)])
        for step in shown_steps(line, _STEPS_IN_TEXT):
            rows = [[Cell(label), Cell(text)] for label, text in step_facts(step)]
            yield Grid([Column("Step at", False), Column(described(step.new), False)], rows)
