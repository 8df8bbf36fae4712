"""The tables of --explain, as cells that the terminal and HTML both show."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from kbench.base.text import printable
from kbench.reports import numbers, timeline
from kbench.reports.blocks import OPERATOR, Cell, Column, Grid, figure, filled, with_layers
from kbench.reports.stall_causes import CAUSES, heading
from kbench.result.explanation import Explanation
from kbench.result.record import Op, Result

NO_LINE = "(no source line)"
UNITS_CAPTION = (
    "Data hits are the accesses that did not wait for memory. L1 code hits are the lines fetched "
    "into L0 that L1 had. Conv and Depthwise are the cycles in which each engine multiplied."
)
CUSTOM_CAPTION = (
    "Calls are a custom instruction's executions, or the loads and stores of a device's registers. "
    "The core spent the cycles In calls there. Work is what the hardware did while the core ran on."
)

_MIX = {
    "ALU": ("alu",),
    "Mul": ("multiply",),
    "Div": ("divide",),
    "Load": ("load",),
    "Store": ("store",),
    "Branch": ("branch", "jump"),
    "Float": ("float",),
    "Vector": ("vector",),
    "Sys": ("system",),
}
_HEAD = (Column("#"), OPERATOR)


class Explained(NamedTuple):
    position: int
    piece: timeline.Slice
    why: Explanation

    @property
    def head(self) -> list[Cell]:
        if not self.piece.path:  # a whole program needs no such columns
            return [Cell(""), Cell("")]
        name = Cell(printable(self.piece.op.op), style="nested" if self.piece.depth else "")
        return [Cell(self.piece.key, self.position, layer=self.piece.key), name]


def _with_layers(grid: Grid, operators: Iterable[Explained]) -> Grid:
    return with_layers(grid, [each.piece.op.name for each in operators])


def explained_operators(result: Result) -> list[Explained]:
    """A whole program stands in the place of its operators."""
    if why := result.explanation:
        whole = Op(index=0, op=result.name or "Program", cycles=why.cycles)
        return [Explained(0, timeline.Slice(whole, (), 0, why.cycles), why)]
    pieces = enumerate(timeline.slices(result))
    return [Explained(at, piece, why) for at, piece in pieces if (why := piece.op.explanation)]


def share_title(operators: Sequence[Explained]) -> str:
    return "Of the operator" if all(each.piece.path for each in operators) else "Of the program"


def _part(count: int | None, whole: int, style: str = "") -> Cell:
    if not (count and whole):
        return Cell("")
    return Cell(numbers.percent(count / whole), count / whole, style)


def stall_grid(operators: Sequence[Explained], wording: Callable[[float], str]) -> Grid:
    """`wording` is for the number of instructions."""
    causes = dict.fromkeys([*CAUSES, *(cause for e in operators for cause in e.why.stalls)])
    headings = {cause: heading(cause) for cause in causes}
    rows = [
        [
            *each.head,
            figure(each.why.instructions, wording),
            figure(each.why.cycles_per_instruction, numbers.ratio),
            _part(each.why.busy, each.why.cycles),
            *(_part(each.why.stalls.get(cause), each.why.cycles) for cause in headings),
        ]
        for each in operators
    ]
    grid = filled([*_HEAD, *map(Column, ("Instr", "CPI", "Busy", *headings.values()))], rows)
    return _with_layers(grid, operators)


def unit_grid(operators: Sequence[Explained]) -> Grid | None:
    """Hit rates and the engines' use, on a core that counts them."""

    def hits(why: Explanation, tries: str, misses: str) -> Cell:
        if not (whole := why.events.get(tries)):
            return Cell("")
        rate = 1 - why.events.get(misses, 0) / whole
        return Cell(numbers.percent(rate), rate)

    rows = [
        [
            *each.head,
            hits(each.why, "data_accesses", "data_misses"),
            hits(each.why, "instruction_fills", "instruction_misses"),
            _part(each.why.events.get("convolution_steps"), each.why.cycles),
            _part(each.why.events.get("depthwise_steps"), each.why.cycles),
        ]
        for each in operators
        if each.why.events
    ]
    columns = map(Column, ("Data hits", "L1 code hits", "Conv", "Depthwise"))
    counted = [each for each in operators if each.why.events]
    return _with_layers(filled([*_HEAD, *columns], rows), counted) if rows else None


def custom_grid(operators: Sequence[Explained]) -> Grid | None:
    """A target that counts instructions has only the calls."""
    used = [(each, *pair) for each in operators for pair in each.why.custom.items()]
    rows = [
        [
            *each.head,
            Cell(printable(title)),
            figure(use.calls),
            figure(None if each.why.busy is None else use.cycles),
            figure(None if each.why.busy is None else use.work_cycles or None),
        ]
        for each, title, use in used
    ]
    columns = [*_HEAD, Column("Hardware", False), *map(Column, ("Calls", "In calls", "Work"))]
    return _with_layers(filled(columns, rows), [each for each, _, _ in used]) if rows else None


def mix_grid(operators: Sequence[Explained]) -> Grid:
    def cells(why: Explanation) -> Iterable[Cell]:
        counts = (sum(why.mix.get(kind, 0) for kind in kinds) for kinds in _MIX.values())
        return (_part(count, why.instructions) for count in counts)

    grid = filled([*_HEAD, *map(Column, _MIX)], [[*e.head, *cells(e.why)] for e in operators])
    return _with_layers(grid, operators)


def traffic_grid(operators: Sequence[Explained]) -> Grid:
    rows = [
        [*each.head, Cell(printable(region)), figure(moved.read), figure(moved.written)]
        for each in operators
        for region, moved in each.why.traffic.items()
    ]
    moves = (Column(title, summed=True) for title in ("Read", "Written"))
    grid = filled([*_HEAD, Column("Region", False), *moves], rows)
    return _with_layers(grid, [each for each in operators for _ in each.why.traffic])


def lines_of(why: Explanation) -> dict[str, int]:
    """Largest first, with the code that has none in its place among them."""
    lines = [(f"{line.file}:{line.line}", line.cycles) for line in why.lines]
    if why.cycles_without_line:
        lines.append((NO_LINE, why.cycles_without_line))
    return dict(sorted(lines, key=lambda pair: -pair[1]))


def place_grid(
    operators: Sequence[Explained],
    title: str,
    places: Callable[[Explanation], Mapping[str, int]],
    measure: str,
) -> Grid:
    """Functions or lines, the costliest first."""
    found = [(each, *place) for each in operators for place in places(each.why).items()]
    found.sort(key=lambda place: -place[2])
    rows = [
        [
            *each.head,
            Cell(printable(name), style="code"),
            figure(cycles),
            _part(cycles, each.why.cycles, "share"),
        ]
        for each, name, cycles in found
    ]
    counts = Column(measure.capitalize(), summed=True), Column(share_title(operators))
    grid = filled([*_HEAD, Column(title, False), *counts], rows)
    return _with_layers(grid, [each for each, _, _ in found])
