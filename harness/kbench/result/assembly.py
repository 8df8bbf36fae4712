"""Makes a result from a readout, and from the model where that is known."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from kbench.log.readout import Event, Readout
from kbench.model.graph import Model, Operator, Tensor
from kbench.model.lifetimes import live_bytes
from kbench.result.called import possible_runs
from kbench.result.counters import notes_on_counters, with_counters
from kbench.result.record import Op, ProfilerCost, Result, TensorInfo, median


class GraphMismatch(Exception):
    """The rows of a profile are not those of the model."""


def operators_of(readout: Readout, model: Model | None) -> tuple[Op, ...]:
    if not (model and readout.events) or readout.events_are_types:
        return _bare(readout.events)
    matched = _matched(readout.events, model.main.operators, model)
    return tuple(
        replace(op, live_bytes=n) for op, n in zip(matched, live_bytes(model.main), strict=True)
    )


def assemble(readout: Readout, ops: tuple[Op, ...], notes: Sequence[str], **known: Any) -> Result:
    """`known` are the fields of a result that a log does not tell."""
    samples, cost = readout.iterations, readout.event_cost
    return Result(
        format_version=1,
        cycles=median(samples) if samples else readout.total or sum(op.cycles for op in ops),
        iterations=samples,
        ops=with_counters(ops, readout),
        timer_hz=readout.timer_hz,
        ops_are_types=readout.events_are_types,
        arena_bytes=readout.arena,
        stack_bytes=readout.stack,
        setup_cycles=readout.setup,
        first_cycles=readout.first,
        warmup=readout.warmup,
        profiler_cost=None if cost is None else ProfilerCost(cost, readout.event_cost_inside or 0),
        build_id=readout.build_id,
        notes=(*readout.notes, *_notes_on_samples(ops), *notes_on_counters(ops, readout), *notes),
        **known,
    )


def _notes_on_samples(ops: Sequence[Op]) -> Iterator[str]:
    if not (ops and ops[0].samples):
        return
    yield (
        f"Operators, the remainder and the total are each the median of {len(ops[0].samples):,} "
        "inferences, so they need not add up. Spread is the largest sample less the smallest, "
        "over the median."
    )
    if varied := [str(top.index) for top in ops if any(not op.samples for _, op in top.walk())]:
        yield (
            f"What operator {', '.join(varied)} called differed between inferences, "
            "so those rows are from one inference, in which the caller's count was the middle one."
        )


def _bare(events: Sequence[Event]) -> tuple[Op, ...]:
    return tuple(
        Op(index=index, op=e.tag, cycles=e.ticks, samples=e.samples, children=_bare(e.children))
        for index, e in enumerate(events)
    )


def _infos(tensors: Sequence[Tensor | None]) -> tuple[TensorInfo, ...]:
    return tuple(TensorInfo(t.name, t.dtype, t.shape, t.data is not None) for t in tensors if t)


def _matched(
    events: Sequence[Event], operators: Sequence[Operator], model: Model
) -> tuple[Op, ...]:
    if [event.tag for event in events] != [operator.type for operator in operators]:
        raise GraphMismatch
    return tuple(_op(*pair, model) for pair in zip(events, operators, strict=True))


def _op(event: Event, operator: Operator, model: Model) -> Op:
    children = _children(event, operator, model)
    macs = [operator.macs, *(child.macs for child in children if operator.callees)]
    return Op(
        index=operator.index,
        op=event.tag,
        cycles=event.ticks,
        samples=event.samples,
        macs=None if None in macs else sum(filter(None, macs)),
        inputs=_infos(operator.inputs),
        outputs=_infos(operator.outputs),
        children=children,
    )


def _children(event: Event, operator: Operator, model: Model) -> tuple[Op, ...]:
    """The rows below a caller, matched to the subgraph that they came from."""
    if not event.children:
        return ()
    fits = []
    for operators in possible_runs(operator, model, len(event.children)):
        try:
            fits.append(_matched(event.children, operators, model))
        except GraphMismatch:
            continue
    # Where both branches of an IF fit the tags and differ, their shapes would be a guess.
    return fits[0] if fits and fits[0] == fits[-1] else _bare(event.children)
