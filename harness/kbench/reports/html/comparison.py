"""The HTML page of two results. Counts in different measures are shown only as ratios."""

import math
from collections.abc import Iterator, Sequence

from kbench.base.text import count, printable
from kbench.comparison.record import Change, Comparison, OperatorChange
from kbench.comparison.wording import growth
from kbench.reports import numbers, summary
from kbench.reports.blocks import LAYER, Cell, Column, Grid, figure, filled
from kbench.reports.html.drawing import (
    Axis,
    Bar,
    bar_chart,
    hover_text,
)
from kbench.reports.html.parts import (
    Headline,
    Page,
    Section,
)
from kbench.reports.html.result import fact_sections, output_warnings, outputs_headline
from kbench.result.frames import shapes, tensor_name

_MAX_BARS = 12  # more would bury the largest


def comparison_page(comparison: Comparison, labels: Sequence[str]) -> Page:
    base, new = comparison.base, comparison.new
    return Page(
        title=" → ".join(dict.fromkeys(map(summary.title, (base, new)))),
        subtitle=" ".join(dict.fromkeys(map(summary.measure_sentence, (base, new)))),
        headlines=list(_headlines(comparison, labels)),
        notes=comparison.notes,
        warnings=[*output_warnings(base, "BASE: "), *output_warnings(new, "NEW: ")],
        sections=list(_sections(comparison)),
    )


def _ratio(change: Change) -> float | None:
    return None if change.ratio == math.inf else change.ratio


def _tone(change: Change) -> str:
    return "" if change.is_noise or not change.delta else "bad" if change.delta > 0 else "good"


def _ratio_unit(comparison: Comparison) -> str:
    return f"NEW {comparison.new.measure} / BASE {comparison.base.measure}"


def _headlines(comparison: Comparison, labels: Sequence[str]) -> Iterator[Headline]:
    sides = {"BASE": comparison.base, "NEW": comparison.new}
    for (side, result), label in zip(sides.items(), labels, strict=True):
        yield Headline(f"{side}: {label}", count(result.cycles), result.measure)
    total, ratio = comparison.total, _ratio(comparison.total)
    if comparison.same_measure:
        unit = f"{numbers.signed(total.delta)} {comparison.new.measure}"
        if total.is_noise:
            unit += ", within the noise"
        yield Headline("Change", growth(total), unit, _tone(total))
    elif ratio is not None:
        yield Headline("Ratio", numbers.ratio(ratio), _ratio_unit(comparison))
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
    if comparison.types:
        yield _bars("types", "type", [(row.op, row.change) for row in comparison.types], comparison)
    if comparison.operators:
        named = [(_name(row), row.change) for row in comparison.operators]
        yield _bars("changes", "operator", named, comparison)
        caption = "Paired by structure. A called subgraph counts under its caller."
        yield Section("operators", "Operators", caption, grid=_operator_grid(comparison))
    if comparison.types:
        columns = [Column("Type", False), *_count_columns(comparison)]
        rows = [
            [Cell(printable(row.op)), *_cells(row.change, comparison.same_measure)]
            for row in comparison.types
        ]
        yield Section("type-table", "Types of operator", grid=filled(columns, rows))
    if comparison.functions:
        columns = [Column("Function", False), *_count_columns(comparison)]
        rows = [
            [Cell(printable(row.name), style="code"), *_cells(row.change, comparison.same_measure)]
            for row in comparison.functions
        ]
        yield Section("function-table", "Functions", grid=filled(columns, rows))
    if comparison.memory:
        columns = [Column("Part", False), *_change_columns("bytes")]
        # A size that one side does not record has not changed by its whole amount.
        rows = [
            [Cell(printable(row.name)), *_cells(row.change, True, absent_is_zero=False)]
            for row in comparison.memory
        ]
        yield Section("memory", "Memory", grid=filled(columns, rows))
    of_base, of_new = fact_sections(comparison.base, "BASE"), fact_sections(comparison.new, "NEW")
    for pair in zip(of_base, of_new, strict=True):
        yield from pair


def _name(row: OperatorChange) -> str:
    return f"#{row.latest.index} {row.latest.label}" + (
        "" if row.status == "kept" else f" ({row.status})"
    )


def _bars(
    key: str, noun: str, rows: Sequence[tuple[str, Change]], comparison: Comparison
) -> Section:
    if comparison.same_measure:
        title, unit = f"Change by {noun}", f"{comparison.new.measure}, NEW minus BASE"
        bars = [(name, c.delta, numbers.signed(c.delta), _tone(c)) for name, c in rows if c.delta]
        order, nothing = "largest first", f"No {noun} changed."
    else:
        title, unit = f"Ratio by {noun}", _ratio_unit(comparison)
        bars = [(name, r, numbers.ratio(r), "") for name, c in rows if (r := _ratio(c)) is not None]
        order, nothing = "by their effect on the ratio of the totals", f"No {noun} is in both."
    if not bars:
        return Section(key, title, nothing, half=True)
    shown = [
        (name, [Bar(value, f"var(--{tone or 'other'})", hover_text(name, f"{text} {unit}"))])
        for name, value, text, tone in bars[:_MAX_BARS]
    ]
    caption = f"{len(shown)} of {len(bars):,}, {order}."
    return Section(key, title, caption, bar_chart(shown, Axis(unit)), half=True)


def _change_columns(unit: str) -> list[Column]:
    return [Column(title) for title in (f"BASE {unit}", f"NEW {unit}", f"Change in {unit}", "%")]


def _count_columns(comparison: Comparison) -> list[Column]:
    base, new = comparison.base.measure, comparison.new.measure
    if comparison.same_measure:
        return _change_columns(new)
    return [Column(f"BASE {base}"), Column(f"NEW {new}"), Column("NEW / BASE")]


def _cells(change: Change, same_unit: bool, absent_is_zero: bool = True) -> list[Cell]:
    sides = [figure(change.base), figure(change.new)]
    if not same_unit:
        return [*sides, figure(_ratio(change), numbers.ratio)]
    delta = change.delta if absent_is_zero or change.ratio is not None else None
    changes = figure(delta, numbers.signed), Cell(growth(change), _ratio(change))
    return [*sides, *(cell._replace(style=_tone(change)) for cell in changes)]


def _operator_grid(comparison: Comparison) -> Grid:
    rows = [
        [
            *(figure(op.index if op else None, str) for op in (row.base, row.new)),
            Cell(printable(row.op)),
            Cell(" → ".join(filter(None, shapes(row.latest)))),
            *_cells(row.change, comparison.same_measure),
            Cell(_remark(row)),
            Cell(printable(tensor_name(row.latest)), style="name"),
            Cell(printable(row.latest.name)),
        ]
        for row in comparison.operators
    ]
    head = [Column("BASE #"), Column("NEW #"), Column("Operator", False), Column("Shapes", False)]
    tail = [Column("Remark", False), Column("Output tensor", False), LAYER]
    return filled([*head, *_count_columns(comparison), *tail], rows)


def _remark(row: OperatorChange) -> str:
    status = "" if row.status == "kept" else row.status
    noise = "within the noise" if row.change.is_noise else ""
    return ", ".join(filter(None, [status, noise]))
