"""What --explain adds to the HTML page: a flame graph, and tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kbench.base.text import count
from kbench.builder.symbol_names import unqualified
from kbench.reports import explanation_grids as tables
from kbench.reports import grids, loop_grids
from kbench.reports.explanation_grids import Explained
from kbench.reports.html.charts import OTHER_COLOUR, type_colours
from kbench.reports.html.parts import LABEL_LENGTH, Section, chart, chart_text, shortened
from kbench.reports.stall_causes import CAUSES
from kbench.result.record import Result

_FINEST = 2000  # no screen shows a smaller part of the whole
_MOST_LEVELS = 12  # at once; a click shows those above
_BOX_LENGTH = 48  # Plotly hides a label that does not fit its box
_SIGNATURE_LENGTH = 120  # in hover text, which has to show a template's arguments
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
    yield _flame_graph(result, [each for each in operators if not each.piece.depth])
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
        code = loop_grids.instruction_grid(operators, result.measure)
        yield Section("instructions", "Their instructions", loop_grids.CAPTION, grid=code)
    caption = "Bytes that loads and stores moved. Fetching instructions is not included."
    yield Section("traffic", "Memory traffic", caption, grid=tables.traffic_grid(operators))


def _flame_graph(result: Result, operators: Sequence[Explained]) -> Section:
    root, by_type = "Total" if result.program else "All operators", type_colours(result)
    totals: Counter[tuple[str, ...]] = Counter()
    colours = {}
    for each in operators:
        name = f"#{each.piece.number} {each.piece.op.label}".removeprefix("# ")
        colours[name] = by_type.get(each.piece.op.op, OTHER_COLOUR)
        for stack in each.why.stacks:
            path = (root, name, *stack.functions)
            totals.update({path[: depth + 1]: stack.cycles for depth in range(len(path))})
    whole = totals[root,]
    paths = [path for path, cycles in totals.items() if cycles * _FINEST >= whole]
    ids = {path: f"frame{number}" for number, path in enumerate(paths)}
    levels = min(max(map(len, paths), default=1), _MOST_LEVELS)

    def label(path: tuple[str, ...]) -> str:
        lines = [unqualified(path[-1])] if path[2:] else path[-1].split(" ", len(path) - 1)
        return chart_text(*(shortened(line, _BOX_LENGTH) for line in lines))

    def hover(path: tuple[str, ...]) -> str:
        cost = f"{totals[path]:,} {result.measure} {grids.share(totals[path], result)}"
        return chart_text(shortened(path[-1], _SIGNATURE_LENGTH), cost, path[1] if path[2:] else "")

    trace = {
        "type": "icicle",
        "ids": list(ids.values()),
        "parents": [ids.get(path[:-1], "") for path in paths],
        "labels": [label(path) for path in paths],
        "values": [totals[path] for path in paths],
        "branchvalues": "total",
        "maxdepth": levels,
        "tiling": {"orientation": "v", "flip": "y"},
        "pathbar": {"visible": False},
        "leaf": {"opacity": 1},
        "textposition": "middle center",
        "textfont": {"color": "var(--card)"},
        "hoverinfo": "text",
        "hovertext": [hover(path) for path in paths],
        "marker": {
            "colors": [colours[path[1]] if path[1:] else "var(--muted)" for path in paths],
            "line": {"color": "var(--card)", "width": 1},
        },
    }
    caption = (
        f"{'The program' if result.program else 'Each operator, the costliest first'}, "
        "and above it its call stacks, with inlined functions. "
        "Click a box to zoom in, and the lowest box to zoom out."
    )
    if len(paths) < len(totals):
        caption += f" Boxes under 1/{_FINEST:,} of the whole are not drawn."
    margin = {"l": 0, "r": 0, "t": 24, "b": 0}
    height = margin["t"] + 40 * levels  # pixels for a label of two lines
    figure = chart([trace], height, margin=margin, uniformtext={"mode": "hide", "minsize": 10})
    legend = [
        (shortened(op, LABEL_LENGTH), c) for op, c in by_type.items() if c in colours.values()
    ]
    return Section("flame", "Flame graph", caption, figure, legend=legend)
