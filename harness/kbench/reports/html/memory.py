"""The pictures of one result's memory: its regions, and then its arena."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kbench.base.text import shortened
from kbench.reports.budget import region_line
from kbench.reports.html.arena import arena_sections
from kbench.reports.html.charts import operator_axis
from kbench.reports.html.drawing import (
    OTHER_COLOUR,
    SERIES_COLOURS,
    Axis,
    Bar,
    Chart,
    Dot,
    Level,
    Line,
    Mark,
    bar_chart,
    hover_text,
)
from kbench.reports.html.parts import HALF_HEIGHT, NAME_LENGTH, Section
from kbench.result.record import Result
from kbench.target.placement import COLD, RegionUse

MEMORY_KEY = "memory"  # of the first section, so that one link reaches them on any page
_PARTS = {
    "code": (".text", COLD),
    "weights and inputs": (".weights",),
    "arena": (".arena",),
    "constants": (".rodata", ".data image"),
    "stack": (".stack",),
    "data": (".data", ".bss"),
}
_PART_OF = {section: part for part, sections in _PARTS.items() for section in sections}
_COLOURS = {**dict(zip(_PARTS, SERIES_COLOURS, strict=False)), "other": OTHER_COLOUR}
_LEAST_SHARE = 0.2  # in a region that is emptier than this, the parts are too thin to see


def memory_sections(result: Result) -> Iterator[Section]:
    arena = result.arena_map
    sections = [
        *_regions(result),
        *(arena_sections(result, arena) if arena else _live_bytes(result)),
    ]
    yield from (replace(first, key=MEMORY_KEY) for first in sections[:1])
    yield from sections[1:]


def _regions(result: Result) -> Iterator[Section]:
    rows = []
    for use in result.memory:
        whole, free = max(use.size, use.used, 1), max(use.size - use.used, 0)
        hover = hover_text(f"{free:,} bytes free in {use.name}", f"{region_line(use)} are used")
        rest = Bar(free / whole, "var(--line)", hover, after=f"{free:,} free")
        rows.append((use.name, [*_parts(use, whole), rest]))
        if 0 < use.used < _LEAST_SHARE * use.size:
            *bars, last = _parts(use, use.used)
            rows.append(("↳ in use", [*bars, last._replace(after=f"{use.used:,} used")]))
    if not rows:
        return
    caption = "Each bar is one whole region of the target's memory. The figures are bytes."
    if len(rows) > len(result.memory):
        caption += " Below a region that is mostly free, a second bar enlarges the part in use."
    totals: Counter[str] = Counter()
    for use in result.memory:
        for section, nbytes in use.sections.items():
            totals[_PART_OF.get(section, "other")] += nbytes
    legend = [(f"{part} {nbytes:,}", _COLOURS[part]) for part, nbytes in (+totals).items()]
    chart = bar_chart(rows, Axis(span=(0, 1), hidden=True))
    yield Section(MEMORY_KEY, "Memory", caption, chart, legend=legend)


def _parts(use: RegionUse, whole: int) -> Iterator[Bar]:
    for section, nbytes in use.sections.items():
        part = _PART_OF.get(section, "other")
        hover = hover_text(f"{part} ({section})", f"{nbytes:,} bytes of {use.name}")
        if nbytes:
            yield Bar(nbytes / whole, _COLOURS[part], hover, f"{nbytes:,}")


def _live_bytes(result: Result) -> Iterator[Section]:
    """All that is known where no plan is, as with a log."""
    known = [(op, op.live_bytes) for op in result.ops if op.live_bytes is not None]
    if not known:
        return
    peak_op, peak = max(known, key=lambda pair: pair[1])
    marks: list[Mark] = [
        Line([(op.index, size) for op, size in known], "middle", True, colour=SERIES_COLOURS[2]),
        Dot(
            peak_op.index,
            peak,
            colour="var(--text)",
            hover=hover_text(f"#{peak_op.index} {peak_op.label}", f"{peak:,} bytes alive"),
            layer=str(peak_op.index),
        ),
    ]
    peak_name = shortened(peak_op.op, NAME_LENGTH)
    caption = (
        "Bytes of the main graph's tensors that are alive during each operator, worked out from "
        f"the model. They peak at {peak:,} in #{peak_op.index} {peak_name}."
    )
    arena = result.arena_bytes
    if arena is not None:
        marks.append(Level(y=arena))
        caption += (
            f" The arena used (dotted) is {arena:,} bytes, "
            "which also covers whatever else the runtime keeps there."
        )
    figure = Chart(marks, operator_axis(result), Axis("bytes"), HALF_HEIGHT)
    yield Section("arena", "Arena use: live tensors", caption, figure)
