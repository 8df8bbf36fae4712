"""The operators that the chosen kernels did not run, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kbench.base.text import count, printable
from kbench.reports.blocks import Cell, Column, Grid, figure, filled
from kbench.reports.numbers import percent
from kbench.result.kernels import LAST_RESORTS, reasons
from kbench.result.record import Op, Result

_MOST_NUMBERS = 8  # of operators, in one cell


@dataclass
class _Group:
    """Operators of one type that are outside for one reason."""

    numbers: dict[str, None] = field(default_factory=dict)  # a loop has an operator many times
    cycles: int = 0


def slow_path(result: Result, side: str) -> tuple[str, Grid | None] | None:
    """A sentence and a table, costliest first. None if no fast kernels were asked for."""
    if not result.has_fast_path:
        return None
    is_timed = any(op.kernel for op in result.ops)
    unclaimed = f"--kernels {result.kernels} offers no kernel for it"
    groups: dict[tuple[str, str], _Group] = {}
    for number, kind, reason, cycles in _timed(result.ops) if is_timed else _declined(result):
        group = groups.setdefault((kind, reason or unclaimed), _Group())
        group.numbers[f"#{number}"] = None
        group.cycles += cycles
    kernels = f"the {result.kernels} kernels"
    if not is_timed:
        said = f"{'These' if groups else 'No'} operators of {side} were declined by {kernels}."
        said += " Measure with --profile to see those that they have no kernel for, and the cost."
    elif groups:
        outside = sum(group.cycles for group in groups.values())
        share = percent(outside / (sum(op.cycles for op in result.ops) or 1))
        said = f"Operators outside {kernels} take {count(outside)} {result.measure} in {side}, "
        said += f"which is {share} of what all its operators take."
    else:
        said = f"Every operator of {side} ran on {kernels}."
    rows = [
        [
            Cell(printable(kind)),
            figure(group.cycles if is_timed else None),
            Cell(printable(reason)),
            Cell(_listed(list(group.numbers))),
        ]
        for (kind, reason), group in sorted(groups.items(), key=lambda item: -item[1].cycles)
    ]
    columns = [Column("Type", False), Column(result.measure.capitalize())]
    columns += [Column("Why", False, style="prose"), Column("Operators", False)]
    return said, filled(columns, rows) if rows else None


def _timed(ops: Sequence[Op], caller: str = "") -> Iterator[tuple[str, str, str | None, int]]:
    """A caller keeps only what its subgraph's operators leave, so nothing counts twice."""
    for op in ops:
        if op.kernel in LAST_RESORTS:
            number, called = f"{caller}{op.index}", [each for each in op.children if each.kernel]
            yield number, op.op, op.declined, max(op.cycles - sum(c.cycles for c in called), 0)
            yield from _timed(called, f"{number}/")


def _declined(result: Result) -> Iterator[tuple[str, str, str | None, int]]:
    found = {(each.subgraph, each.index, each.op): each.reason for each in result.fallbacks}
    for each in result.assignments:
        if each.kernels in LAST_RESORTS and (why := reasons(each.declines, result.kernel_stack)):
            found[each.subgraph, each.index, each.op] = why
    for (subgraph, index, kind), reason in sorted(found.items()):
        yield f"{index} of subgraph {subgraph}" if subgraph else str(index), kind, reason, 0


def _listed(numbers: Sequence[str]) -> str:
    rest = len(numbers) - _MOST_NUMBERS
    return ", ".join(numbers[:_MOST_NUMBERS]) + (f" and {rest:,} more" if rest > 0 else "")
