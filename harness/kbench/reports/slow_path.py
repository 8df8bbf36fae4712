"""The operators that the chosen kernels did not run, and why."""

from collections.abc import Iterator
from typing import NamedTuple

from kbench.base.text import count, first_few, printable
from kbench.reports.blocks import Cell, Column, Grid, figure, filled
from kbench.reports.numbers import percent
from kbench.reports.summary import kernel_names
from kbench.reports.timeline import Slice, first_keys, slices
from kbench.result.kernels import LAST_RESORTS, reasons
from kbench.result.record import Op, Result

_MOST_NUMBERS = 8  # of operators, in one cell


class _Outside(NamedTuple):
    """Operators of one type that are outside for one reason."""

    kind: str
    reason: str | None
    numbers: list[str]
    cycles: int = 0


def slow_path(result: Result, side: str) -> tuple[str, Grid | None] | None:
    """A sentence and a table, costliest first. None if no fast kernels were asked for."""
    if not result.has_fast_path:
        return None
    is_timed = any(op.kernel for op in result.ops)
    unclaimed = f"--kernels {result.kernels} offers no kernel for it"
    groups = list(_timed(result) if is_timed else _declined(result))
    kernels = f"the {kernel_names(result)} kernels"
    if not is_timed:
        said = f"{'These' if groups else 'No'} operators of {side} were declined by {kernels}."
        said += " Measure with --profile to see those that they have no kernel for, and the cost."
    elif groups:
        outside = sum(group.cycles for group in groups)
        share = percent(outside / (sum(op.cycles for op in result.ops) or 1))
        said = f"Operators outside {kernels} take {count(outside)} {result.measure} in {side}, "
        said += f"which is {share} of what all its operators take."
    else:
        said = f"Every operator of {side} ran on {kernels}."
    rows = [
        [
            Cell(printable(group.kind)),
            figure(group.cycles if is_timed else None),
            Cell(printable(group.reason or unclaimed)),
            Cell(first_few([f"#{number}" for number in group.numbers], _MOST_NUMBERS)),
        ]
        for group in sorted(groups, key=lambda group: -group.cycles)
    ]
    columns = [Column("Type", False), Column(result.measure.capitalize())]
    columns += [Column("Why", False, style="prose"), Column("Operators", False)]
    return said, filled(columns, rows) if rows else None


def _timed(result: Result) -> Iterator[_Outside]:
    """A caller keeps only what its subgraph's operators leave, so nothing counts twice."""
    alike: dict[tuple[str, str | None], list[Slice]] = {}
    for piece in slices(result):
        if piece.op.kernel in LAST_RESORTS:
            alike.setdefault((piece.op.op, piece.op.declined), []).append(piece)
    for (kind, reason), pieces in alike.items():
        yield _Outside(kind, reason, first_keys(pieces), sum(_own(piece.op) for piece in pieces))


def _own(op: Op) -> int:
    return max(op.cycles - sum(child.cycles for child in op.children if child.kernel), 0)


def _declined(result: Result) -> Iterator[_Outside]:
    found = {(each.subgraph, each.index, each.op): each.reason for each in result.fallbacks}
    for each in result.assignments:
        if each.kernels in LAST_RESORTS and (why := reasons(each.declines, result.kernel_stack)):
            found[each.subgraph, each.index, each.op] = why
    alike: dict[tuple[str, str], list[str]] = {}
    for (subgraph, index, kind), reason in sorted(found.items()):
        number = f"{index} of subgraph {subgraph}" if subgraph else str(index)
        alike.setdefault((kind, reason), []).append(number)
    yield from (_Outside(kind, reason, numbers) for (kind, reason), numbers in alike.items())
