"""The answers at the top of a result's page: how long, whether it fits, and where the time goes."""

from collections.abc import Iterator
from dataclasses import replace

from kbench.base.text import count, plural, printable
from kbench.reports import arenas, grids, numbers, summary, timeline
from kbench.reports.blocks import OPERATOR, Cell, Column, Grid, figure, with_layers
from kbench.reports.html.findings import findings
from kbench.reports.html.memory import MEMORY_KEY
from kbench.reports.html.parts import Headline, Section
from kbench.result.record import Result
from kbench.result.type_totals import total_macs

_COSTLIEST = 6  # rows, so that the first screen has room for them


def headlines(result: Result) -> Iterator[Headline]:
    inference = result.inference
    if result.program:
        unit = f"{result.measure}, {result.program.span}"
        yield Headline(summary.total_label(result), count(result.cycles), unit)
    if result.ops or not result.program:
        macs = total_macs(result.ops)
        rate = f", {numbers.ratio(inference.cycles / macs)} per MAC" if macs else ""
        yield Headline("One inference", count(inference.cycles), inference.measure + rate)
    if not result.program:
        if timed := summary.time_and_basis(result):
            yield Headline("Time", *timed)
        yield _budgets(result)
    if result.memory:
        yield replace(_fit(result), section=MEMORY_KEY)
    if result.arena_bytes is not None:
        yield Headline("Arena", f"{result.arena_bytes:,}", arenas.used_words(result))
    if (needed := result.tflm_arena_bytes) is not None:
        yield Headline(arenas.TFLM_LABEL, f"{needed:,}", arenas.needed_words(result))


def _budgets(result: Result) -> Headline:
    held = f"held to {', '.join(result.budgets)}" if result.budgets else ""
    if result.shortfalls:
        return Headline("Budgets", "not met", held, "bad")
    if held:
        is_assumed = "--deadline" in result.budgets and result.measure == "instructions"
        assumed = ", at one instruction a cycle" if is_assumed else ""
        return Headline("Budgets", "met", held + assumed, "doubt" if is_assumed else "good")
    return Headline("Budgets", "none", "recorded in this result", "quiet")


def _fit(result: Result) -> Headline:
    fullest = max(result.memory, key=lambda use: use.used / (use.size or 1))
    name, free = printable(fullest.name), fullest.size - fullest.used
    if free < 0:
        return Headline("Memory", "too large", f"{name} is {plural(-free, 'byte')} short", "bad")
    where = f"the fullest region, {name}," if result.memory[1:] else name
    return Headline("Memory", "fits", f"{where} has {plural(free, 'byte')} free", "good")


def leading_sections(result: Result) -> Iterator[Section]:
    if result.ops and not result.ops_are_types:
        yield _costliest(result.inference)
    if found := findings(result):
        yield Section("changes-to-try", "What to change", findings=found, half=True, leads=True)


def _costliest(result: Result) -> Section:
    pieces = [piece for piece in timeline.slices(result) if not piece.depth]
    shown = sorted(pieces, key=lambda piece: -piece.op.cycles)[:_COSTLIEST]
    rows = [
        [
            Cell(piece.key, layer=piece.key),
            Cell(printable(piece.op.op)),
            figure(piece.op.cycles),
            grids.share_cell(piece.op.cycles, result),
        ]
        for piece in shown
    ]
    columns = [Column("#"), OPERATOR, Column(result.measure.capitalize()), Column("Share")]
    grid = with_layers(Grid(columns, rows), [piece.op.name for piece in shown])
    caption = "Choose one to open it."
    if pieces[_COSTLIEST:] and (share := grids.share(sum(p.op.cycles for p in shown), result)):
        caption = f"These {len(shown)} of {len(pieces):,} take {share} of the inference. {caption}"
    return Section("costliest", "Costliest layers", caption, grid=grid, half=True, leads=True)
