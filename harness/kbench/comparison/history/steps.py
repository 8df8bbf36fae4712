"""Finds where each line of a history moved, and what moved it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from msgspec.structs import replace

from kbench.base.measures import EXACT_MEASURES
from kbench.comparison.changes import compare_results
from kbench.comparison.differences import setup_differences
from kbench.comparison.history.grouping import by_line
from kbench.comparison.history.noise import noise_of
from kbench.comparison.history.order import in_order
from kbench.comparison.history.record import History, Line, Point, Run, Step
from kbench.comparison.record import Change, OperatorChange, SetupDifference, TypeChange
from kbench.result.record import Result

_LEVEL_POINTS = 9  # the first so many after a step give the level, so that a slow drift adds up


def trace_history(results: Mapping[str, Result]) -> History:
    runs, notes = in_order(results)
    lines = [_line(name, members) for (name, _), members in by_line(runs).items()]
    places = {run.revision.commit: at for at, run in enumerate(runs)}
    return History(
        tuple(runs), tuple(_with_handover(line, lines, places) for line in lines), tuple(notes)
    )


def _line(name: str, runs: Sequence[Run]) -> Line:
    points = _points(runs)
    noise = noise_of(points)
    steps = _steps([point.run for point in points], noise or 0)
    return Line(name=name, points=tuple(points), steps=tuple(steps), noise=noise)


def _points(runs: Sequence[Run]) -> list[Point]:
    groups: list[list[Run]] = []
    for run in runs:
        if groups and _is_repeat(groups[-1][-1], run):
            groups[-1].append(run)
        else:
            groups.append([run])
    ranked = (sorted(group, key=lambda run: run.result.cycles) for group in groups)
    return [Point(group[len(group) // 2], tuple(group)) for group in ranked]


def _is_repeat(before: Run, run: Run) -> bool:
    if not run.clean_commit or before.clean_commit != run.clean_commit:
        return False
    has_moved = run.result.measure in EXACT_MEASURES and run.result.cycles != before.result.cycles
    is_alike = (before.flaw, before.memory) == (run.flaw, run.memory)
    return is_alike and not has_moved and not _differences(before, run)


def _differences(base: Run, new: Run) -> tuple[SetupDifference, ...]:
    return tuple(item for item in setup_differences(base.result, new.result) if item.is_known)


def _steps(runs: Sequence[Run], noise: float) -> Iterator[Step]:
    clean: dict[str | None, list[Run]] = {}  # the sound runs of each commit, without edits
    last_sound = None
    level: list[Run] = []
    for previous, run in zip([None, *runs], runs, strict=False):
        is_still_flawed = previous and previous.flaw and run.flaw
        base = previous if is_still_flawed else _base(run, last_sound, clean)
        is_noise = False
        if base and noise:
            base, is_noise = _against_level(base, run, level or [base], noise)
        if base and (step := _step(base, run, is_noise, noise)):
            yield step
        if run.flaw:
            continue
        level = [*level, run][:_LEVEL_POINTS] if is_noise else [run]
        last_sound = run
        if run.clean_commit:
            clean.setdefault(run.clean_commit, []).append(run)


def _base(run: Run, last: Run | None, clean: Mapping[str | None, Sequence[Run]]) -> Run | None:
    """A run of the same commit, or else of its first parent, or else of the last one measured."""
    if last is None or last.revision.commit == run.revision.commit:
        return last
    commits = (*run.revision.parents[:1], last.revision.commit)
    return _most_alike(next((clean[each] for each in commits if each in clean), [last]), run)


def _most_alike(runs: Sequence[Run], new: Run) -> Run:
    """A commit that was measured again with a newer compiler makes no step at the next one."""
    if len(runs) == 1:
        return runs[0]
    return min(reversed(runs), key=lambda run: len(_differences(run, new)))


def _against_level(base: Run, run: Run, level: Sequence[Run], noise: float) -> tuple[Run, bool]:
    """What to compare a board's run with, and whether the difference is only noise."""
    count, before = run.result.cycles, base.result.cycles
    usual = median(each.result.cycles for each in level)
    if abs(before - usual) > noise * usual:  # the level is that of edits, or of another branch
        return base, abs(count - before) <= noise * before
    if abs(count - usual) <= noise * usual:
        return base, True
    has_drifted = abs(count - before) <= noise * usual / 2
    return level[0] if has_drifted else base, False


def _step(base: Run, new: Run, is_noise: bool, noise: float) -> Step | None:
    before, after = base.memory, new.memory
    memory = {
        part: Change(before[part], size)
        for part, size in after.items()
        if before.get(part, size) != size
    }
    count = Change(base.result.cycles, new.result.cycles, is_noise=is_noise)
    has_moved = bool(count.delta) and not is_noise
    if not (has_moved or memory):
        return None
    layers = _layers(base.result, new.result, noise) if has_moved else ()
    setup = _differences(base, new)
    return Step(base=base, new=new, count=count, memory=memory, layers=layers, setup=setup)


def _layers(base: Result, new: Result, noise: float) -> tuple[OperatorChange | TypeChange, ...]:
    comparison = compare_results(base, new)
    rows: Sequence[OperatorChange | TypeChange] = comparison.operators or comparison.types
    return tuple(
        row
        for row in rows
        if abs(row.change.delta) > noise * (row.change.base or 0) and not row.change.is_noise
    )


def _with_handover(line: Line, lines: Sequence[Line], places: Mapping[str | None, int]) -> Line:
    """Where a commit changed an option, one line ends and another starts. That is a step too."""
    first = line.points[0].run
    if not first.revision.commit:
        return line
    ends = [
        end
        for other in lines
        if (end := other.points[-1].run).revision.commit
        and not end.flaw
        and (end.result.name, other.measure) == (first.result.name, line.measure)
        and places[end.revision.commit] < places[first.revision.commit]
    ]
    if not (ends and first.result.name):
        return line
    latest = max(places[end.revision.commit] for end in ends)
    base = _most_alike([end for end in ends if places[end.revision.commit] == latest], first)
    noise = line.noise or 0
    is_noise = abs(first.result.cycles - base.result.cycles) <= noise * base.result.cycles
    if not (step := _step(base, first, is_noise, noise)):
        return line
    return replace(line, steps=(replace(step, starts_line=True), *line.steps))
