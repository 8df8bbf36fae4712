"""The flame graph: each operator, and above it its call stacks."""

from collections import Counter
from collections.abc import Sequence

from kbench.base.text import printable, shortened
from kbench.builder.symbol_names import unqualified
from kbench.reports import grids
from kbench.reports.explanation_grids import Explained
from kbench.reports.html.charts import legend_of, type_colours
from kbench.reports.html.drawing import OTHER_COLOUR, Axis, Chart, Rect, hover_text
from kbench.reports.html.parts import NAME_LENGTH, Section
from kbench.result.record import Result

_FINEST = 2000  # no screen shows a smaller part of the whole
_LEVEL_HEIGHT = 22  # in pixels
_SIGNATURE_LENGTH = 120  # in hover text, which has to show a template's arguments

_Frames = tuple[str, ...]  # from the lowest box up


def flame_section(result: Result, operators: Sequence[Explained]) -> Section:
    root, colours = "Total" if result.program else "All operators", type_colours(result)
    pieces = {}
    totals: Counter[_Frames] = Counter()
    for each in operators:
        name = f"#{each.piece.key} {each.piece.op.label}".removeprefix("# ")
        pieces[name] = each.piece
        for stack in each.why.stacks:
            path = (root, name, *stack.functions)
            totals.update({path[: depth + 1]: stack.cycles for depth in range(len(path))})
    whole = totals[root,]
    starts = _starts({path: n for path, n in totals.items() if n * _FINEST >= whole})

    def box(path: _Frames, start: int) -> Rect:
        piece = pieces[path[1]] if path[1:] else None
        cost = f"{totals[path]:,} {result.measure} {grids.share(totals[path], result)}"
        name = shortened(path[-1], _SIGNATURE_LENGTH)
        return Rect(
            start,
            start + totals[path],
            len(path) - 1,
            len(path),
            zooms=True,
            colour=colours.get(piece.op.op, OTHER_COLOUR) if piece else "var(--muted)",
            label=shortened(printable(unqualified(path[-1]) if path[2:] else name), NAME_LENGTH),
            hover=hover_text(name, cost, path[1] if path[2:] else ""),
            layer=piece.key if piece else "",
        )

    boxes = [box(path, start) for path, start in starts.items()]
    caption = (
        f"{'The program' if result.program else 'Each operator, the costliest first'}, "
        "and above it its call stacks, with inlined functions. "
        "Choose a box to zoom in on it, and the lowest box to zoom out."
    )
    if len(starts) < len(totals):
        caption += f" Boxes under 1/{_FINEST:,} of the whole are not drawn."
    levels = 1 + max(map(len, starts), default=0)  # the top one is for the button that resets
    x, y = Axis(span=(0, whole or 1), hidden=True), Axis(span=(0, levels), hidden=True)
    figure = Chart(boxes, x, y, _LEVEL_HEIGHT * levels, zooms=True)
    return Section("flame", "Flame graph", caption, figure, legend=legend_of(boxes, colours))


def _starts(totals: dict[_Frames, int]) -> dict[_Frames, int]:
    """Where each box begins: on its caller's box, after the wider boxes there."""
    starts: dict[_Frames, int] = {}
    filled: dict[_Frames, int] = {(): 0}
    for path in sorted(totals, key=lambda path: (len(path), -totals[path])):
        starts[path] = filled[path] = filled[path[:-1]]
        filled[path[:-1]] += totals[path]
    return starts
