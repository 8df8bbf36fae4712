"""What matters most of a result, for a terminal's first screen and for a notebook's cell.

Only detail is left out. Whatever warns, or qualifies the count, stays.
"""

from collections.abc import Iterator

from kbench.base.text import first_few, plural, printable
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.reports import floor_grid, grids, numbers, summary
from kbench.reports.blocks import LAYER, Cell, Column, Grid, figure, filled
from kbench.reports.budget import region_line
from kbench.reports.outputs import value_lines
from kbench.reports.timeline import Slice, first_keys, keyed
from kbench.result.frames import check_counts, shapes
from kbench.result.kernels import LAST_RESORTS
from kbench.result.record import Op, Result
from kbench.result.type_totals import costliest_types

_FEW_ROWS = 12  # so many are all shown, in their order
_COSTLIEST = 5
_MOST_INSIDE = 3  # of the rows below one operator
_MOST_TYPES = 3
_MOST_NUMBERS = 8  # of the operators that share one remark
_NOTABLE = 0.05  # of the inference
SHAPES, FLOOR = Column("Shapes", False), Column("Floor")


def facts(result: Result) -> list[tuple[str, str]]:
    """The answer comes first. A fact that is not named here is kept."""
    found = dict(summary.facts(result))
    first = summary.total_label(result), "Time"
    answer = [(label, found.pop(label)) for label in first if label in found]
    for use in result.memory:
        if (label := f"Memory: {use.name}") in found:
            found[label] = region_line(use)
    for label in ("Outputs", *_details(result)):
        found.pop(label, None)
    return [*answer, *summary.verdict_facts(result), *_type_fact(result.inference), *found.items()]


def _details(result: Result) -> Iterator[str]:
    yield from ("Set-up", "Repacked", "Weights in", "Stack")
    if len(result.iterations) < 2:
        yield "Samples"
    if abs((result.first_cycles or 0) - result.cycles) < _NOTABLE * result.cycles:
        yield "First inference"
    if not result.failures:
        yield "Log"
    if result.outputs == "match" and result.input and result.input.source.startswith("random,"):
        yield from (label for label, _ in value_lines(result))


def _type_fact(result: Result) -> Iterator[tuple[str, str]]:
    if result.ops_are_types or not result.cycles or len(keyed(result)) <= _FEW_ROWS:
        return
    types = costliest_types(result)
    shares = [(total.op, total.cycles) for total in types[:_MOST_TYPES]]
    if rest := types[_MOST_TYPES:]:
        shares.append(("others", sum(total.cycles for total in rest)))
    yield "By type", ", ".join(f"{name} {grids.share(n, result)}" for name, n in shares)


def shown_operators(result: Result) -> dict[str, Op]:
    """By their keys: all of a few, or else the costliest, each with what is notable inside it."""
    pieces = keyed(result)
    if len(pieces) <= _FEW_ROWS:
        return {key: piece.op for key, piece in pieces.items()}
    families: list[list[tuple[str, Op]]] = []
    for key, piece in pieces.items():
        if not piece.depth:
            families.append([(key, piece.op)])
        elif piece.op.cycles >= _NOTABLE * result.cycles:
            families[-1].append((key, piece.op))
    families.sort(key=lambda family: -family[0][1].cycles)
    return {
        key: op
        for top, *inside in families[:_COSTLIEST]
        for key, op in [top, *sorted(inside, key=lambda pair: -pair[1].cycles)[:_MOST_INSIDE]]
    }


def operator_grid(result: Result, is_whole: bool = False) -> Grid:
    """Its rows that are not nested add up to the inference."""
    check_counts(result.ops)
    every = {key: piece.op for key, piece in keyed(result).items()}
    shown = every if is_whole else shown_operators(result)
    rows = [_operator_cells(key, op, result) for key, op in shown.items()]
    noun = "type" if result.ops_are_types else "operator"
    tops = [op for key, op in shown.items() if "/" not in key]
    sums: list[tuple[str, float]] = []
    if others := len(result.ops) - len(tops):
        rest = sum(op.cycles for op in result.ops) - sum(op.cycles for op in tops)
        sums.append((plural(others, "other"), rest))
    if result.remainder:
        sums.append(("(no operator)", result.remainder))
    columns = [
        Column("#"),
        Column(noun.capitalize(), False),
        LAYER,
        SHAPES,
        *map(Column, (result.measure.capitalize(), "Share", "Spread")),
        FLOOR,
        Column("/MAC"),
        Column("Kernel", False),
    ]
    for name, cycles in sums:
        cells = [Cell(""), Cell(name), Cell(""), Cell(""), *_cost(cycles, result)]
        rows.append(cells + [Cell("")] * (len(columns) - len(cells)))
    return filled(columns, rows)


def _cost(cycles: float, result: Result) -> list[Cell]:
    return [figure(cycles), grids.share_cell(cycles, result)]


def _operator_cells(key: str, op: Op, result: Result) -> list[Cell]:
    return [
        Cell("" if result.ops_are_types else key),
        Cell(printable(op.op), style="nested" if "/" in key else ""),
        Cell(printable(op.name)),
        Cell(" → ".join(dict.fromkeys(filter(None, shapes(op))))),
        *_cost(op.cycles, result),
        figure(numbers.spread_of(op.samples), numbers.spread),
        figure(op.floor_cycles),
        figure(op.cycles / op.macs if op.macs else None, numbers.ratio),
        Cell(printable(op.kernel or "") if result.kernels != REFERENCE_KERNELS else ""),
    ]


def remark(op: Op) -> str:
    """Why the chosen kernels did not run it."""
    if not op.declined:
        return ""
    is_excused = op.declines and not any(decline.is_promised for decline in op.declines)
    has_fallen = op.kernel in LAST_RESORTS and not is_excused
    verb, link = ("fell back", "from") if has_fallen else ("declined", "by")
    # In a stack, each reason follows the name of the member that gave it.
    is_named = op.declines and op.declined.startswith(f"{op.declines[0].kernels}: ")
    lead = f"{verb} {link}" if is_named else f"{verb}:"
    return f"{lead} {printable(op.declined)}"


def remarks(result: Result) -> list[str]:
    """Those of every operator, shown or not. Operators that have the same one share a line."""
    alike: dict[tuple[str, str], list[Slice]] = {}
    for piece in keyed(result).values():
        if said := remark(piece.op):
            alike.setdefault((piece.op.op, said), []).append(piece)
    return [
        printable(f"{op} {first_few([f'#{k}' for k in first_keys(rows)], _MOST_NUMBERS)} {said}")
        for (op, said), rows in alike.items()
    ]


def captions(result: Result) -> Iterator[str]:
    """What a reader of `operator_grid` must know."""
    if any("/" in key for key in shown_operators(result)):
        yield grids.NESTING
    if floored := floor_grid.ranked(result):
        yield floor_grid.caption(floored, "All the floors together are")
