"""What --explain adds to a result in the terminal."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from rich.text import Text

from kbench.base.text import printable
from kbench.reports import explanation_grids, grids, numbers, stall_causes
from kbench.reports.blocks import Grid
from kbench.reports.explanation_grids import Explained
from kbench.reports.terminal.layers import named_table, without_layers
from kbench.reports.terminal.loops import loop_lines
from kbench.reports.terminal.table import Overflow, fit
from kbench.result.record import Result

_MOST_ROWS = 20  # a table fits on a screen
_DETAILED = 3  # each takes a dozen lines
_MOST_PLACES = 4  # functions or lines of one operator; the HTML report has the rest
_HEAD_COLUMNS = 2  # an operator's number and name
_MOST_CAUSES = 2
_LEAST_SHARE = 0.01  # a cheaper place is not worth tuning
_CUSTOM_TITLE = "Custom hardware: its calls, and their cycles"
_LABEL_WIDTH = len("  Functions ")  # the longest label


def explanation_lines(result: Result, width: int) -> Iterator[Text]:
    operators = explanation_grids.explained_operators(result)
    if not operators:
        return
    costliest = sorted(operators, key=lambda each: -each.why.cycles)
    is_cut = len(operators) > _MOST_ROWS
    shown = costliest[:_MOST_ROWS] if is_cut else operators
    if operators[0].why.busy is not None:
        stalls = explanation_grids.stall_grid(shown, numbers.brief)
        yield from _table("Where the cycles went: busy, or stalled and on what", stalls, width)
    if custom := explanation_grids.custom_grid(shown):
        yield from _table(_CUSTOM_TITLE, custom, width)
    if units := explanation_grids.unit_grid(shown):
        events = (name for each in shown for name in each.why.events)
        has_engines = any(name.endswith("_steps") for name in events)
        title = "Cache hits" + ", and the cycles in which each engine ran" * has_engines
        yield from _table(title, units, width)
    yield from _table("Instruction mix", explanation_grids.mix_grid(shown), width)
    if is_cut:
        rest = f"The {_MOST_ROWS} costliest of {len(operators):,} operators. "
        yield Text(f"{rest}--json and the HTML report have all.", "dim")
    yield from _details(costliest[0], result, width, _MOST_CAUSES)
    if (why := costliest[0].why).loops:
        yield from loop_lines(why.loops[0], why.cycles, result.measure, width)
    for each in costliest[1:_DETAILED]:
        yield from _details(each, result, width)


def brief_explanation_lines(result: Result, width: int) -> Iterator[Text]:
    """Of a program or of a single operator, the explanation is the answer, and stays whole."""
    operators = explanation_grids.explained_operators(result)
    if len(operators) < 2:
        yield from explanation_lines(result, width)
        return
    costliest = sorted(operators, key=lambda each: -each.why.cycles)
    if custom := explanation_grids.custom_grid([e for e in costliest if e.why.custom][:_DETAILED]):
        yield from _table(_CUSTOM_TITLE, custom, width)
    yield from _details(costliest[0], result, width, _MOST_CAUSES)


def _table(title: str, grid: Grid, width: int) -> Iterator[Text]:
    yield from _parts(title, *without_layers(grid), width)


def _parts(title: str, grid: Grid, layers: Sequence[str], width: int) -> Iterator[Text]:
    layout = fit(grid, width, gap=1, overflow=Overflow.ABOVE)
    if layout.spare < 0 and (size := len(grid.columns)) > _HEAD_COLUMNS + 1:
        middle = (size + _HEAD_COLUMNS) // 2
        yield from _parts(title, _columns(grid, _HEAD_COLUMNS, middle), layers, width)
        yield from _parts("Continued", _columns(grid, middle, size), [""] * len(layers), width)
        return
    if layout.spare >= len(layout.slots):  # there is room for one more space in each gap
        layout = replace(layout, gap=2)
    yield from (Text(), Text(title, "bold"), *named_table(layout, grid, layers))


def _columns(grid: Grid, start: int, end: int) -> Grid:
    return grid.keeping([*range(_HEAD_COLUMNS), *range(start, end)])


def _details(each: Explained, result: Result, width: int, causes: int = 0) -> Iterator[Text]:
    op, why = each.piece.op, each.why
    share = grids.share(op.cycles, result)
    yield Text()
    title = f"#{each.piece.key} {printable(op.label)}: {share} of the inference"
    if result.program:
        title = printable(f"The program, {result.program.span}")
    yield Text(textwrap.fill(title, width), "bold")
    traffic = [
        ("", f"{region}: {moved.read:,} bytes read, {moved.written:,} written")
        for region, moved in why.traffic.items()
    ]
    largest = sorted(why.stalls.items(), key=lambda pair: -pair[1])
    stalls = {stall_causes.advice(cause): cycles for cause, cycles in largest}
    most = _MOST_ROWS if result.program else _MOST_PLACES
    parts = {
        "Functions": _hottest(why.functions, why.cycles, most),
        "Lines": _hottest(explanation_grids.lines_of(why), why.cycles, most),
        "Stalls": _hottest(stalls, why.cycles, causes),
        "Memory": traffic,
    }
    for label, entries in parts.items():
        for number, (part, text) in enumerate(entries):
            head = f"  {'' if number else label}".ljust(_LABEL_WIDTH)
            if part:
                head += f"{part:>{numbers.FIGURE_WIDTH}} "
            wrapped = textwrap.wrap(printable(text), width - len(head), break_on_hyphens=False)
            yield Text(head + f"\n{' ' * len(head)}".join(wrapped))


def _hottest(places: Mapping[str, int], whole: int, most: int) -> list[tuple[str, str]]:
    return [
        (numbers.percent(cycles / whole), name)
        for name, cycles in islice(places.items(), most)
        if cycles >= _LEAST_SHARE * whole > 0
    ]
