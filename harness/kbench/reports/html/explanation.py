"""What --explain adds to the HTML page: a flame graph, and tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kbench.base.text import count
from kbench.builder.symbol_names import unqualified
from kbench.reports import explanation_grids as tables
from kbench.reports import grids
from kbench.reports.explanation_grids import Explained
from kbench.reports.html.charts import OTHER_COLOUR, type_colours
from kbench.reports.html.parts import LABEL_LENGTH, Section, chart, chart_text, shortened
from kbench.result.record import Result

_FINEST = 2000  # no screen shows a smaller part of the whole
_MOST_LEVELS = 12  # at once; a click shows those above
_BOX_LENGTH = 48  # Plotly hides a label that does not fit its box
_SIGNATURE_LENGTH = 120  # in hover text, which has to show a template's arguments
_STALLS = (
    "Shares of each operator's cycles. A cycle is busy if an instruction dispatched in it. "
    "Otherwise the next one waited for a load or store, an earlier result (Dep), a branch, "
    "a divide, the fetch, a cache miss, the vector unit or an engine. "
    "CPI is cycles per instruction."
)


def explanation_sections(result: Result) -> Iterator[Section]:
    operators = tables.explained_operators(result)
    if not operators:
        return
    yield _flame_graph(result, [each for each in operators if not each.piece.depth])
    if operators[0].why.busy is not None:
        stalls = tables.stall_grid(operators, count)
        yield Section("stalls", "Where the cycles went", _STALLS, grid=stalls)
    if units := tables.unit_grid(operators):
        yield Section("units", "Caches and engines", tables.UNITS_CAPTION, grid=units)
    caption = "Shares of each operator's instructions. Branch includes jumps."
    yield Section("mix", "Instruction mix", caption, grid=tables.mix_grid(operators))
    caption = "The count in each function's own code, with what was inlined into it."
    functions = tables.place_grid(operators, "Function", lambda why: why.functions, result.measure)
    yield Section("functions", "Hottest functions", caption, grid=functions)
    caption = (
        "Each operator's costliest lines. A stall counts on the line that waited. "
        "Code has no source line if it was built without -g, or merged from several."
    )
    lines = tables.place_grid(operators, "Line", tables.lines_of, result.measure)
    yield Section("lines", "Hottest source lines", caption, grid=lines)
    caption = "Bytes that loads and stores moved. Fetching instructions is not included."
    yield Section("traffic", "Memory traffic", caption, grid=tables.traffic_grid(operators))


def _flame_graph(result: Result, operators: Sequence[Explained]) -> Section:
    root, by_type = "All operators", type_colours(result)
    totals: Counter[tuple[str, ...]] = Counter()
    colours = {}
    for each in operators:
        name = f"#{each.piece.number} {each.piece.op.label}"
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
        "Each operator, the costliest first, and above it its call stacks. "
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
