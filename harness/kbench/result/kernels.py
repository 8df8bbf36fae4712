"""Says in a result which kernel ran each operator, and gathers the regions that kernels mark."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from kbench.config.kinds import REFERENCE_KERNELS
from kbench.model.graph import Model, Operator
from kbench.result.build_facts import KernelChoice, OperatorWeights
from kbench.result.called import possible_runs
from kbench.result.record import Assignment, Decline, Fallback, Op

REGION = "region "  # how firmware/bench/region.h begins a tag
# Inside TFLM, what a stack leaves goes to the library's kernel, or to one of --register.
LIBRARY, REGISTERED = LIBRARY_KERNELS = "tflm", "registered"
LAST_RESORTS = (REFERENCE_KERNELS, *LIBRARY_KERNELS)


@dataclass(frozen=True)
class _Outcome:
    """What an operator's row says."""

    kernel: str = REFERENCE_KERNELS
    declined: str | None = None
    declines: tuple[Decline, ...] = ()
    weights_in: dict[str, int] = field(default_factory=dict)
    function: str | None = None


Outcomes = Mapping[Operator, _Outcome]


@dataclass(frozen=True)
class KernelUse:
    ops: tuple[Op, ...]
    assignments: tuple[Assignment, ...] = ()
    fallbacks: tuple[Fallback, ...] = ()
    fast_operators: int | None = None
    weights: tuple[OperatorWeights, ...] = ()


def kernel_use(
    ops: Sequence[Op],
    model: Model,
    stack: Sequence[str],
    choices: Sequence[KernelChoice],
    declined: Mapping[tuple[int, int], Sequence[str]],
    weights: Sequence[OperatorWeights],
    registered: Mapping[str, str] | None = None,
) -> KernelUse:
    """`declined` is what the user's kernels said at set-up. `registered` is given for a library,
    which has no `stack` if it runs every operator."""
    if not stack:
        return KernelUse(tuple(map(_gathered, ops)))
    outcomes = {op: _last_resort(op, registered) for _, op in model.operators()}
    assignments = []
    for place, offers in groupby(choices, lambda choice: (choice.subgraph, choice.operator)):
        operator = model.subgraphs[place[0]].operators[place[1]]
        last = outcomes[operator]
        found = _assignment(operator, list(offers), declined.get(place, ()), stack[0], last.kernel)
        assignments.append(found)
        why = reasons(found.declines, stack)
        function = last.function if found.kernel == last.kernel else None
        outcomes[operator] = _Outcome(found.kernel, why, found.declines, function=function)
    numbered = []
    for each in weights:  # a build knows positions, and with --only those are not the numbers
        operator = model.subgraphs[each.subgraph].operators[each.index]
        outcomes[operator].weights_in.update(each.regions)
        numbered.append(replace(each, index=operator.index))
    labelled = _labelled(ops, model.main.operators, model, outcomes) if ops else ()
    return KernelUse(
        tuple(map(_gathered, labelled)),
        tuple(assignments),
        fallbacks_from(stack, assignments, stack),
        sum(each.kernels not in LAST_RESORTS for each in assignments),
        tuple(numbered),
    )


def _last_resort(op: Operator, registered: Mapping[str, str] | None) -> _Outcome:
    if registered is None:
        return _Outcome()
    return _Outcome(
        REGISTERED if op.type in registered else LIBRARY, function=registered.get(op.type)
    )


def _assignment(
    op: Operator, offers: Sequence[KernelChoice], said: Sequence[str], only_member: str, last: str
) -> Assignment:
    """A manifest may not name the member, if the stack has only one."""
    answers, subgraph = iter(said), offers[0].subgraph
    declines: tuple[Decline, ...] = ()
    for offer in offers:
        member = offer.kernels or only_member
        if not (reason := offer.declined or (offer.is_users and next(answers, None))):
            return Assignment(subgraph, op.index, op.type, member, offer.kernel, declines)
        declines += (Decline(member, reason, offer.is_promised),)
    return Assignment(subgraph, op.index, op.type, last, last, declines)


def reasons(declines: Sequence[Decline], stack: Sequence[str]) -> str | None:
    texts = (f"{d.kernels}: {d.reason}" if len(stack) > 1 else d.reason for d in declines)
    return "; ".join(texts) or None


def fallbacks_from(
    wanted: Collection[str], assignments: Sequence[Assignment], stack: Sequence[str]
) -> tuple[Fallback, ...]:
    """The operators that one of the `wanted` members should have run, and that none of them did."""
    return tuple(
        Fallback(each.subgraph, each.index, each.op, reasons(each.declines, stack) or "")
        for each in assignments
        if each.kernels not in wanted
        and any(decline.is_promised and decline.kernels in wanted for decline in each.declines)
    )


def share_outside(ops: Sequence[Op]) -> float | None:
    """Of the operators' count, the part that reference kernels or a library's took."""

    def fast(op: Op) -> int:
        if op.kernel not in (None, *LAST_RESORTS):
            return op.cycles
        return min(op.cycles, sum(map(fast, op.children)))  # an IF or a WHILE may call fast ones

    total = sum(op.cycles for op in ops)
    return (total - sum(map(fast, ops))) / total if total else None


def _labelled(
    ops: Sequence[Op], operators: Sequence[Operator], model: Model, outcomes: Outcomes
) -> tuple[Op, ...]:
    labelled = []
    for op, operator in zip(ops, operators, strict=True):
        children = op.children
        if called := _called(op, operator, model, outcomes):
            children = _labelled(children, called, model, outcomes)
        elif children:  # a function's name would pass for one of the stack
            children = _unlabelled(children)
        row = replace(op, **vars(outcomes[operator]), children=children)
        # Until now, `kernel` was the function that a trace showed at work.
        is_traced = op.kernel and row.kernel in LIBRARY_KERNELS
        labelled.append(replace(row, function=op.kernel) if is_traced else row)
    return tuple(labelled)


def _unlabelled(ops: Sequence[Op]) -> tuple[Op, ...]:
    return tuple(replace(op, kernel=None, children=_unlabelled(op.children)) for op in ops)


def _called(op: Op, operator: Operator, model: Model, outcomes: Outcomes) -> Sequence[Operator]:
    """The operators behind a caller's rows, or none where their kernels would be a guess."""
    runs = possible_runs(operator, model, len(op.children))
    fits = [run for run in runs if [o.type for o in run] == [child.op for child in op.children]]
    if len(fits) > 1 and fits[0] != fits[1]:  # both branches of an IF
        kernels = [[(outcomes[o], o.callees) for o in run] for run in fits]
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
