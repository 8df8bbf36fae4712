"""What each type of operator took in all."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from kbench.model.operator_facts import CALLERS
from kbench.result.kernels import REGION
from kbench.result.record import Op, Result, summed_samples


class TypeTotal(NamedTuple):
    op: str
    operators: int | None  # None where a log gave only the sum
    cycles: int
    macs: int | None
    samples: tuple[int, ...]


def _called(op: Op) -> Iterator[Op]:
    for child in op.children:
        yield from _called(child) if child.op.startswith(REGION) else [child]


def _own_shares(ops: Sequence[Op]) -> Iterator[Op]:
    """Each operator that ran. One that calls a subgraph keeps only what it took itself."""
    for op in ops:
        called = list(_called(op)) if op.op in CALLERS else []
        if not called:
            yield op
            continue
        inside = summed_samples(called)
        pairs = zip(op.samples, inside, strict=True) if len(inside) == len(op.samples) else ()
        # A coarse timer can make the children outlast their caller.
        yield replace(
            op,
            cycles=max(op.cycles - sum(child.cycles for child in called), 0),
            samples=tuple(max(whole - part, 0) for whole, part in pairs),
            macs=None if op.macs is None else 0,
        )
        yield from _own_shares(called)


def totals_by_type(result: Result) -> dict[str, TypeTotal]:
    """In the order in which the types first run.

    An operator of a called subgraph counts under its own type, once for each time that it ran.
    """
    groups: dict[str, list[Op]] = {}
    for op in _own_shares(result.ops):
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
