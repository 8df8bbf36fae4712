"""Says in a result which kernel ran each operator, and gathers the regions that kernels mark."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from kbench.builder.image import Manifest
from kbench.model.graph import Model, Operator
from kbench.result.record import Fallback, Op, Result

REFERENCE = "reference"
REGION = "region "  # how firmware/bench/region.h begins a tag

Outcomes = Mapping[Operator, tuple[str, str | None]]  # the kernel, and why a faster one declined


def with_kernels(
    result: Result, manifest: Manifest, model: Model, declined: Mapping[tuple[int, int], str]
) -> Result:
    """`declined` is what the user's kernels said at set-up."""
    if manifest.options.runtime != "builtin":
        return replace(result, ops=tuple(map(_gathered, result.ops)))
    outcomes: dict[Operator, tuple[str, str | None]] = {}
    fallbacks = []
    for choice in manifest.choices:
        operator = model.subgraphs[choice.subgraph].operators[choice.operator]
        reason = choice.declined or declined.get((choice.subgraph, choice.operator))
        outcomes[operator] = (REFERENCE if reason else choice.kernel, reason)
        if reason:
            fallbacks.append(Fallback(choice.subgraph, operator.index, operator.type, reason))
    ops = _labelled(result.ops, model.main.operators, model, outcomes) if result.ops else ()
    return replace(
        result,
        ops=tuple(map(_gathered, ops)),
        fallbacks=tuple(fallbacks),
        fast_operators=len(outcomes) - len(fallbacks),
        repacking=manifest.repacking,
    )


def _labelled(
    ops: Sequence[Op], operators: Sequence[Operator], model: Model, outcomes: Outcomes
) -> tuple[Op, ...]:
    labelled = []
    for op, operator in zip(ops, operators, strict=True):
        kernel, reason = outcomes.get(operator, (REFERENCE, None))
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
