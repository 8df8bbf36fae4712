"""Says in a result which kernel ran each operator, and gathers the regions that kernels mark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, islice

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
        if reason and choice.is_promised:
            fallbacks.append(Fallback(choice.subgraph, operator.index, operator.type, reason))
    labelled = _labelled(ops, model.main.operators, model, outcomes) if ops else ()
    fast = sum(reason is None for _, reason in outcomes.values())
    return KernelUse(tuple(map(_gathered, labelled)), tuple(fallbacks), fast)


def _labelled(
    ops: Sequence[Op], operators: Sequence[Operator], model: Model, outcomes: Outcomes
) -> tuple[Op, ...]:
    labelled = []
    for op, operator in zip(ops, operators, strict=True):
        kernel, reason = outcomes.get(operator, (REFERENCE_KERNELS, None))
        children = op.children
        if called := _called(op, operator, model, outcomes):
            children = _labelled(children, called, model, outcomes)
        labelled.append(replace(op, kernel=kernel, declined=reason, children=children))
    return tuple(labelled)


def _called(op: Op, operator: Operator, model: Model, outcomes: Outcomes) -> Sequence[Operator]:
    """The operators behind a caller's rows, or none where their kernels would be a guess."""
    runs = [model.subgraphs[index].operators for index in operator.callees]
    if operator.type == "WHILE":
        runs = [tuple(islice(cycle(chain(*runs)), len(op.children)))]
    fits = [run for run in runs if [o.type for o in run] == [child.op for child in op.children]]
    if len(fits) > 1 and fits[0] != fits[1]:  # both branches of an IF
        kernels = [[(outcomes.get(o), o.callees) for o in run] for run in fits]
        return fits[0] if kernels[0] == kernels[1] else ()
    return fits[0] if fits else ()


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
