"""What --explain adds to the HTML page: a flame graph, and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kbench.base.text import count
from kbench.reports import explanation_grids as tables
from kbench.reports import loop_grids
from kbench.reports.explanation_grids import Explained
from kbench.reports.html.flame import flame_section
from kbench.reports.html.parts import Section
from kbench.reports.stall_causes import CAUSES
from kbench.result.record import Result

_STALLS = (
    "Shares of {whose} cycles. A cycle is busy if an instruction dispatched in it. "
    "Otherwise the next one waited, for a result, a busy unit or its own fetch. "
    "CPI is cycles per instruction."
)


def explanation_sections(result: Result) -> Iterator[Section]:
    operators = tables.explained_operators(result)
    if not operators:
        return
    whose = "the program's" if result.program else "each operator's"
    yield flame_section(result, [each for each in operators if not each.piece.depth])
    for section in _tables(operators, result, whose):
        yield replace(section, folded=not result.program)  # a layer's panel has the same


def _tables(operators: Sequence[Explained], result: Result, whose: str) -> Iterator[Section]:
    if operators[0].why.busy is not None:
        stalls = tables.stall_grid(operators, count)
        met = {cause for each in operators for cause in each.why.stalls}
        key = [(c.heading, f"{c.meaning}. Try {c.cure}.") for k, c in CAUSES.items() if k in met]
        yield Section(
            "stalls", "Where the cycles went", _STALLS.format(whose=whose), grid=stalls, facts=key
        )
    if custom := tables.custom_grid(operators):
        yield Section("custom", "Custom hardware", tables.CUSTOM_CAPTION, grid=custom)
    if units := tables.unit_grid(operators):
        yield Section("units", "Caches and engines", tables.UNITS_CAPTION, grid=units)
    caption = f"Shares of {whose} instructions. Branch includes jumps."
    yield Section("mix", "Instruction mix", caption, grid=tables.mix_grid(operators))
    caption = "The count in each function's own code, with what was inlined into it."
    functions = tables.place_grid(operators, "Function", lambda why: why.functions, result.measure)
    yield Section("functions", "Hottest functions", caption, grid=functions)
    caption = (
        f"{whose.capitalize()} costliest lines. A stall counts on the line that waited. "
        "Code has no source line if it was built without -g."
    )
    lines = tables.place_grid(operators, "Line", tables.lines_of, result.measure)
    yield Section("lines", "Hottest source lines", caption, grid=lines)
    if loops := loop_grids.summary_grid(operators, result.measure):
        yield Section("loops", "Hottest loops", loop_grids.SUMMARY_CAPTION, grid=loops)
    if loops and result.program:  # which has no panel to list them in
        code = loop_grids.instruction_grid(operators, result.measure)
        yield Section("instructions", "Their instructions", loop_grids.CAPTION, grid=code)
    caption = "Bytes that loads and stores moved. Fetching instructions is not included."
    yield Section("traffic", "Memory traffic", caption, grid=tables.traffic_grid(operators))
