"""The HTML page of two results. Counts in different measures are shown only as ratios."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from kbench.base.text import count, plural, printable
from kbench.comparison.record import Change, Comparison, FunctionChange, OperatorChange
from kbench.comparison.wording import growth, operator_label, tone_of
from kbench.reports import numbers, summary
from kbench.reports.blocks import LAYER, OPERATOR, Cell, Column, Grid, figure, filled
from kbench.reports.html.drawing import OTHER_COLOUR, Axis, Bar, bar_chart, hover_text
from kbench.reports.html.parts import Headline, Page, Section
from kbench.reports.html.result import fact_sections, output_warnings, outputs_headline
from kbench.reports.slow_path import slow_path
from kbench.reports.speedup import speedup
from kbench.result.frames import shapes, tensor_name
from kbench.result.record import Result

_MAX_BARS = 12  # more would bury the largest
# A change is trivial if it is below both shares.
_TRIVIAL_OF_TOTAL, _TRIVIAL_OF_LARGEST = 0.001, 0.01

_Row = TypeVar("_Row", OperatorChange, FunctionChange)


def comparison_page(comparison: Comparison, labels: Sequence[str]) -> Page:
    base, new = comparison.base, comparison.new
    return Page(
        title=" → ".join(dict.fromkeys(map(_subject, (base, new)))) + ": the difference",
        subtitle=speedup(comparison).sentence,
        headlines=list(_headlines(comparison, labels)),
        notes=[*dict.fromkeys(map(summary.measure_sentence, (base, new))), *comparison.notes],
        warnings=[*output_warnings(base, "BASE: "), *output_warnings(new, "NEW: ")],
        sections=list(_sections(comparison)),
    )


def _subject(result: Result) -> str:
    return " on ".join(filter(None, [result.name or "Profile", result.target]))


def _ratio_unit(comparison: Comparison) -> str:
    return f"NEW {comparison.new.measure} / BASE {comparison.base.measure}"


def _headlines(comparison: Comparison, labels: Sequence[str]) -> Iterator[Headline]:
    total, ratio, verdict = comparison.total, comparison.total.finite_ratio, speedup(comparison)
    if comparison.same_measure:
        unit = f"{numbers.signed(total.delta)} {comparison.new.measure} ({growth(total)})"
        if total.is_noise:
            unit += ", within the noise"
        yield Headline("NEW against BASE", verdict.phrase, unit, verdict.tone)
    elif ratio is not None:
        yield Headline("Ratio", numbers.ratio(ratio), _ratio_unit(comparison))
    sides = {"BASE": comparison.base, "NEW": comparison.new}
    for (side, result), label in zip(sides.items(), labels, strict=True):
        yield Headline(f"{side}: {label}", count(result.cycles), result.measure)
    for side, result in sides.items():
        yield outputs_headline(result, f"Outputs of {side}")


def _differences(comparison: Comparison) -> Section:
    known = [(item.name, f"{item.base} → {item.new}") for item in comparison.setup if item.is_known]
    sentences = [] if known else ["Nothing that both results record."]
    for side in ("base", "new"):
        if names := [item.name for item in comparison.setup if getattr(item, side) is None]:
            sentences.append(f"{side.upper()} does not record: {', '.join(names)}.")
    return Section("differences", "What differs in the set-up", " ".join(sentences), facts=known)


def _sections(comparison: Comparison) -> Iterator[Section]:
    yield _differences(comparison)
    if comparison.operators:
        named = [(operator_label(row), row.change) for row in comparison.operators]
        yield _bars("changes", "operator", named, comparison)
    if comparison.types:
        yield _bars("types", "type", [(row.op, row.change) for row in comparison.types], comparison)
    for side, result in (("NEW", comparison.new), ("BASE", comparison.base)):
        if found := slow_path(result, side):
            key, title = f"slow-path{side}", f"Outside the fast path in {side}"
            yield Section(key, title, found[0], grid=found[1], folded=side == "BASE")
    caption = "Operators are paired by structure. A called subgraph counts under its caller."
    operators = comparison.operators
    yield from _tables("operators", "operator", caption, operators, _operator_grid, comparison)
    if comparison.types:
        columns = [Column("Type", False), *_count_columns(comparison)]
        rows = [
            [Cell(printable(row.op)), *_cells(row.change, comparison.same_measure)]
            for row in comparison.types
        ]
        title = _with_unit("Types of operator", comparison)
        yield Section("type-table", title, grid=filled(columns, rows))
    functions = comparison.functions
    yield from _tables("function-table", "function", "", functions, _function_grid, comparison)
    if comparison.memory:
        columns = [Column("Part", False), *_change_columns()]
        # A size that one side does not record has not changed by its whole amount.
        rows = [
            [Cell(printable(row.name)), *_cells(row.change, True, absent_is_zero=False)]
            for row in comparison.memory
        ]
        yield Section("memory", "Memory, in bytes", grid=filled(columns, rows))
    of_base, of_new = fact_sections(comparison.base, "BASE"), fact_sections(comparison.new, "NEW")
    for pair in zip(of_base, of_new, strict=True):
        yield from pair


def _with_unit(title: str, comparison: Comparison) -> str:
    """Otherwise the columns name their measures."""
    return f"{title}, in {comparison.new.measure}" if comparison.same_measure else title


def _least_notable(changes: Sequence[Change], comparison: Comparison) -> int:
    """The smallest change that is not trivial. A great gain must not hide a real loss."""
    smaller = min(comparison.base.cycles, comparison.new.cycles)
    largest = max(abs(change.delta) for change in changes)
    return max(1, math.ceil(min(_TRIVIAL_OF_TOTAL * smaller, _TRIVIAL_OF_LARGEST * largest)))


def _is_notable(change: Change, least: int) -> bool:
    return abs(change.delta) >= least and not change.is_noise


def _tables(
    key: str,
    noun: str,
    caption: str,
    rows: Sequence[_Row],
    grid_of: Callable[[Sequence[_Row], Comparison], Grid],
    comparison: Comparison,
) -> Iterator[Section]:
    """The rows that matter, then the others, folded."""
    trivial: list[_Row] = []
    notable, least = list(rows), 1
    if rows and comparison.same_measure:
        notable, least = [], _least_notable([row.change for row in rows], comparison)
        for row in rows:
            is_altered = isinstance(row, OperatorChange) and row.status != "kept"
            (notable if is_altered or _is_notable(row.change, least) else trivial).append(row)
        caption = f"The largest gain or loss is first. {caption}"
    if notable:
        title = _with_unit(f"{noun.capitalize()}s", comparison)
        yield Section(key, title, caption, grid=grid_of(notable, comparison))
    if trivial:
        title, caption, measure = f"{plural(len(trivial), noun)} with ", "", comparison.new.measure
        if any(row.change.delta for row in trivial):
            net = numbers.signed(sum(row.change.delta for row in trivial))
            title += f"little or no change: {net} {measure} in all"
            noise = ", or within the noise" if any(row.change.is_noise for row in trivial) else ""
            caption = f"Each changed by less than {least:,}{noise}."
        else:
            title += f"no change in {measure}"
        grid = grid_of(trivial, comparison)
        yield Section(f"{key}-trivial", title, caption, grid=grid, folded=True)


def _bars(
    key: str, noun: str, rows: Sequence[tuple[str, Change]], comparison: Comparison
) -> Section:
    if not comparison.same_measure:
        return _ratio_bars(key, noun, rows, comparison)
    title, measure = f"Change by {noun}", comparison.new.measure
    if not any(change.delta for _, change in rows):
        return Section(key, title, f"No {noun} changed.", half=True)
    least = _least_notable([change for _, change in rows], comparison)
    shown = [(name, change) for name, change in rows if _is_notable(change, least)][:_MAX_BARS]
    parts = [(name, change.delta, tone_of(change)) for name, change in shown]
    of_rows = sum(change.delta for _, change in rows)
    if others := sum(bool(change.delta) for _, change in rows) - len(shown):
        parts.append((plural(others, f"other {noun}"), of_rows - sum(p[1] for p in parts), ""))
    if outside := comparison.total.delta - of_rows:
        parts.append(("rest of the total", outside, ""))
    bars = []
    for name, delta, tone in parts:
        text = numbers.signed(delta)
        hover = hover_text(name, f"{text} {measure}")
        bars.append((name, [Bar(delta, f"var(--{tone or 'other'})", hover, after=text)]))
    caption = "A bar to the left is a saving. Together the bars make the change of the total."
    chart = bar_chart(bars, Axis(f"{measure}, NEW minus BASE"))
    return Section(key, title, caption, chart, half=True)


def _ratio_bars(
    key: str, noun: str, rows: Sequence[tuple[str, Change]], comparison: Comparison
) -> Section:
    title, unit = f"Ratio by {noun}", _ratio_unit(comparison)
    bars = []
    for name, change in rows:
        if (ratio := change.finite_ratio) is not None:
            text = numbers.ratio(ratio)
            hover = hover_text(name, f"{text} {unit}")
            bars.append((name, [Bar(ratio, OTHER_COLOUR, hover, after=text)]))
    if not bars:
        return Section(key, title, f"No {noun} is in both.", half=True)
    shown = bars[:_MAX_BARS]
    caption = f"{len(shown)} of {len(bars):,}, by their effect on the ratio of the totals."
    return Section(key, title, caption, bar_chart(shown, Axis(unit)), half=True)


def _change_columns(summed: bool = False) -> list[Column]:
    """The change is first, so that a phone shows it beside the name."""
    change, *sides = (Column(title, summed=summed) for title in ("Change", "BASE", "NEW"))
    return [change, Column("%"), *sides]


def _count_columns(comparison: Comparison) -> list[Column]:
    base, new = comparison.base.measure, comparison.new.measure
    if comparison.same_measure:
        return _change_columns(summed=True)
    return [Column("NEW / BASE"), Column(f"BASE {base}"), Column(f"NEW {new}")]


def _cells(change: Change, same_unit: bool, absent_is_zero: bool = True) -> list[Cell]:
    sides = [figure(change.base), figure(change.new)]
    if not same_unit:
        return [figure(change.finite_ratio, numbers.ratio), *sides]
    delta = change.delta if absent_is_zero or change.ratio is not None else None
    changes = figure(delta, numbers.signed), Cell(growth(change), change.finite_ratio)
    return [*(cell._replace(style=tone_of(change)) for cell in changes), *sides]


def _function_grid(functions: Sequence[FunctionChange], comparison: Comparison) -> Grid:
    rows = [
        [Cell(printable(row.name), style="code"), *_cells(row.change, comparison.same_measure)]
        for row in functions
    ]
    return filled([Column("Function", False), *_count_columns(comparison)], rows)


def _operator_grid(operators: Sequence[OperatorChange], comparison: Comparison) -> Grid:
    is_renumbered = any(not row.base or row.base.index != row.latest.index for row in operators)
    rows = [
        [
            figure(row.new.index if row.new else None, str),
            Cell(printable(row.op)),
            *_cells(row.change, comparison.same_measure),
            figure(row.base.index if row.base and (is_renumbered or not row.new) else None, str),
            Cell(_remark(row)),
            Cell(printable(_kernels(row))),
            Cell(" → ".join(filter(None, shapes(row.latest)))),
            Cell(printable(tensor_name(row.latest)), style="name"),
            Cell(printable(row.latest.name)),
        ]
        for row in operators
    ]
    head = [Column("#"), OPERATOR]
    tail = [Column(title, False) for title in ("Remark", "Kernel", "Shapes", "Output tensor")]
    return filled([*head, *_count_columns(comparison), Column("BASE #"), *tail, LAYER], rows)


def _kernels(row: OperatorChange) -> str:
    named = [op.kernel for op in (row.base, row.new) if op]
    return " → ".join(dict.fromkeys(name or "unknown" for name in named)) if any(named) else ""


def _remark(row: OperatorChange) -> str:
    status = "" if row.status == "kept" else row.status
    noise = "within the noise" if row.change.is_noise else ""
    return ", ".join(filter(None, [status, noise]))
