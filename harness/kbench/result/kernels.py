"""Says in a result which kernel ran each operator, and gathers the regions that kernels mark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from kbench.config.kinds import REFERENCE_KERNELS
from kbench.model.graph import Model, Operator
from kbench.result.build_facts import KernelChoice
from kbench.result.record import Fallback, Op

REGION = "region "  # how firmware/bench/region.h begins a tag

Outcomes = Mapping[Operator, tuple[str, str | None]]  # the kernel, and why a faster one declined


@dataclass(frozen=True)
class KernelUse:
    ops: tuple[Op, ...]
    fallbacks: tuple[Fallback, ...] = ()
    fast_operators: int | None = None


def kernel_use(
    ops: Sequence[Op],
    model: Model,
    choices: Sequence[KernelChoice] | None,
    declined: Mapping[tuple[int, int], str],
) -> KernelUse:
    """`declined` is what the user's kernels said at set-up. A library makes no `choices` known."""
    if choices is None:
        return KernelUse(tuple(map(_gathered, ops)))
    outcomes: dict[Operator, tuple[str, str | None]] = {}
    fallbacks = []
    for choice in choices:
        operator = model.subgraphs[choice.subgraph].operators[choice.operator]
        reason = choice.declined or declined.get((choice.subgraph, choice.operator))
        outcomes[operator] = (REFERENCE_KERNELS if reason else choice.kernel, reason)
        if reason:
            fallbacks.append(Fallback(choice.subgraph, operator.index, operator.type, reason))
    labelled = _labelled(ops, model.main.operators, model, outcomes) if ops else ()
    return KernelUse(
        tuple(map(_gathered, labelled)), tuple(fallbacks), len(outcomes) - len(fallbacks)
    )


def _labelled(
    ops: Sequence[Op], operators: Sequence[Operator], model: Model, outcomes: Outcomes
) -> tuple[Op, ...]:
    labelled = []
    for op, operator in zip(ops, operators, strict=True):
        kernel, reason = outcomes.get(operator, (REFERENCE_KERNELS, None))
        children = op.children
        if children and operator.callees:
            called = model.subgraphs[operator.callees[0]].operators
            if len(called) == len(children):
                children = _labelled(children, called, model, outcomes)
        labelled.append(replace(op, kernel=kernel, declined=reason, children=children))
    return tuple(labelled)


def _gathered(op: Op) -> Op:
    """A region inside a loop gives a row each time round, which are of use only as a sum."""
    groups: dict[object, list[Op]] = {}
    for position, child in enumerate(op.children):
        groups.setdefault(child.op if child.op.startswith(REGION) else position, []).append(child)
    children = []
    for index, (first, *rest) in enumerate(groups.values()):
        if first.op.startswith(REGION):
            entries = [first, *rest]
            first = Op(
                index=index,
                op=first.op,
                cycles=sum(entry.cycles for entry in entries),
                samples=tuple(map(sum, zip(*(entry.samples for entry in entries), strict=False))),
                entries=len(entries),
                explanation=None if rest else first.explanation,
                children=tuple(child for entry in entries for child in entry.children),
            )
        children.append(_gathered(first))
    return replace(op, children=tuple(children))
