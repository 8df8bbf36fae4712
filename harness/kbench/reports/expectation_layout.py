"""What `--expect` says: a ratio for each operator and type, named by its two measures."""

import math
from collections.abc import Iterator

from kbench.base.text import count
from kbench.comparison.differences import section_regions
from kbench.comparison.expectation import OUTLIER_FACTOR, Ratios
from kbench.comparison.limits import TRIVIAL_SHARE
from kbench.comparison.record import Change
from kbench.reports import numbers
from kbench.reports.blocks import Block, Heading, text_grid, with_layers
from kbench.reports.comparison_layout import Row


def expectation_blocks(ratios: Ratios) -> Iterator[Block]:
    comparison, typical = ratios.comparison, ratios.typical
    expected, found = comparison.base.measure, comparison.new.measure
    unit, column = f"{found} over {expected}", "Ratio"
    if ratios.is_per_instruction:
        unit = f"{found} per instruction"
        column = "Ratio" if found == "ticks" else "CPI"
    columns = f"Expected {expected}", found.capitalize(), column, ""

    def cells(change: Change) -> Row:
        counts = ("-" if n is None else count(n) for n in (change.base, change.new))
        return *counts, _ratio(change.ratio), ratios.mark(change, typical)

    yield Heading(f"{unit.capitalize()}, against {ratios.name}")
    if operators := sorted(comparison.operators, key=lambda row: row.latest.index):
        rows = [(f"{row.latest.index} {row.op}", *cells(row.change)) for row in operators]
        yield with_layers(
            text_grid(("Operator", *columns), rows), [r.latest.name for r in operators]
        )
    types = sorted(comparison.types, key=lambda row: -(row.change.new or 0))
    total = "Total", *cells(comparison.total)[:-1], ""
    yield text_grid(
        ("By type", *columns), [*((row.op, *cells(row.change)) for row in types), total]
    )
    yield (
        f"The median ratio is {_ratio(typical)}. Slow and fast mark rows {OUTLIER_FACTOR} times or "
        f"more from it, but for those under {float(TRIVIAL_SHARE):.0%} of both totals."
    )
    yield text_grid(("Set-up", "Expected", "This run"), list(_setup(ratios)), text_columns=3)
    yield from _caveats(ratios)


def _ratio(value: float | None) -> str:
    if value is None or math.isinf(value):
        return "-"
    return f"{value:.2g}" if value < 0.1 else numbers.ratio(value)  # two digits at the least


def _setup(ratios: Ratios) -> Iterator[Row]:
    sides = ratios.comparison.base, ratios.comparison.new
    yield "target", *(side.target or "unknown" for side in sides)
    for part in ("weights", "arena"):
        yield f"{part} in", *(section_regions(side).get(f".{part}", "unknown") for side in sides)
    yield from ((d.name, d.base or "", d.new or "") for d in ratios.differences)


def _caveats(ratios: Ratios) -> Iterator[str]:
    expected, found = ratios.comparison.base, ratios.comparison.new
    if expected.measure != "instructions" or found.measure == "instructions":
        yield f"This is not CPI: it is {found.measure} over {expected.measure}."
    elif ratios.differences:
        yield "This is not CPI: with another set-up, the runs executed other instructions."
    elif found.measure == "ticks":
        yield "This is CPI only if a tick is a cycle; --measure cycles says so."
    if ratios.is_per_instruction and not (expected.runtime and found.runtime):
        yield "A log does not record its set-up: this holds only if both ran the same code."
