"""What each type of operator took in all."""

from collections.abc import Sequence
from typing import NamedTuple

from kbench.result.record import Op, Result, summed_samples


class TypeTotal(NamedTuple):
    op: str
    operators: int | None  # None where a log gave only the sum
    cycles: int
    macs: int | None
    samples: tuple[int, ...]


def totals_by_type(result: Result) -> dict[str, TypeTotal]:
    """In the order in which the types first run. A called subgraph counts under its caller."""
    groups: dict[str, list[Op]] = {}
    for op in result.ops:
        groups.setdefault(op.op, []).append(op)
    return {
        name: TypeTotal(
            op=name,
            operators=None if result.ops_are_types else len(ops),
            cycles=sum(op.cycles for op in ops),
            macs=total_macs(ops),
            samples=summed_samples(ops),
        )
        for name, ops in groups.items()
    }


def costliest_types(result: Result) -> list[TypeTotal]:
    return sorted(totals_by_type(result).values(), key=lambda total: -total.cycles)


def total_macs(ops: Sequence[Op]) -> int | None:
    """None unless each operator's are known, since a part would give a false ratio."""
    known = [op.macs for op in ops if op.macs is not None]
    return sum(known) if len(known) == len(ops) else None
