"""Sets two results side by side."""

from collections.abc import Iterator, Sequence

from kbench.base.measures import EXACT_MEASURES
from kbench.comparison.alignment import Alignment, align, shapes_of
from kbench.comparison.differences import setup_differences
from kbench.comparison.outputs import compare_outputs
from kbench.comparison.record import (
    TFLM_ARENAS,
    Change,
    Comparison,
    FunctionChange,
    MemoryChange,
    OperatorChange,
    TypeChange,
)
from kbench.comparison.significance import tested
from kbench.result.record import Op, Result
from kbench.result.type_totals import TypeTotal, totals_by_type


def compare_results(base: Result, new: Result) -> Comparison:
    same_measure = base.measure == new.measure
    scale = new.cycles / base.cycles if base.cycles and not same_measure else 1
    is_noisy = can_be_noise(base, new)

    def largest_first(row: TypeChange | OperatorChange | FunctionChange) -> float:
        # Across measures, this is how far a row is from the ratio of the totals.
        return -abs((row.change.new or 0) - (row.change.base or 0) * scale)

    has_types = bool(base.ops and new.ops) and not any(map(_has_other_ticks, (base, new)))
    has_operators = has_types and not (base.ops_are_types or new.ops_are_types)
    alignment = align(base.ops, new.ops, scale) if has_operators else None
    operators = _operators(base.ops, new.ops, alignment, is_noisy) if alignment else ()
    outputs = compare_outputs(base, new)
    is_told = outputs.status in ("changed", "incomparable")
    told = [f"{outputs.message[0].upper()}{outputs.message[1:]}."] if is_told else []
    return Comparison(
        base=base,
        new=new,
        setup=setup_differences(base, new),
        total=total_change(base, new),
        types=tuple(sorted(_types(base, new) if has_types else (), key=largest_first)),
        operators=tuple(sorted(operators, key=largest_first)),
        memory=tuple(_memory(base, new)),
        outputs=outputs,
        notes=(*told, *_notes(base, new, alignment)),
        functions=tuple(sorted(_functions(base, new), key=largest_first)),
    )


def can_be_noise(base: Result, new: Result) -> bool:
    return base.measure == new.measure and new.measure not in EXACT_MEASURES


def total_change(base: Result, new: Result) -> Change:
    samples = (base.iterations, new.iterations) if can_be_noise(base, new) else ((), ())
    return tested(base.cycles, new.cycles, *samples)


def _has_other_ticks(result: Result) -> bool:
    return result.inference.measure != result.measure


def _functions(base: Result, new: Result) -> Iterator[FunctionChange]:
    if base.explanation and new.explanation:
        before, after = base.explanation.functions, new.explanation.functions
        for name in after | before:
            yield FunctionChange(name, Change(before.get(name), after.get(name)))


def _operators(
    base: Sequence[Op], new: Sequence[Op], alignment: Alignment, is_noisy: bool
) -> Iterator[OperatorChange]:
    for position, op in enumerate(new):
        if position not in alignment.partners:
            yield OperatorChange(op.op, "inserted", None, op, Change(None, op.cycles))
            continue
        old = base[alignment.partners[position]]
        is_reshaped = old.outputs and op.outputs and shapes_of(old) != shapes_of(op)
        samples = (old.samples, op.samples) if is_noisy else ((), ())
        change = tested(old.cycles, op.cycles, *samples)
        yield OperatorChange(op.op, "reshaped" if is_reshaped else "kept", old, op, change)
    kept = set(alignment.partners.values())
    for position, op in enumerate(base):
        if position not in kept:
            yield OperatorChange(op.op, "removed", op, None, Change(op.cycles, None))


def _types(base: Result, new: Result) -> Iterator[TypeChange]:
    before, after = totals_by_type(base), totals_by_type(new)

    def figures(total: TypeTotal | None, result: Result) -> tuple[int | None, int | None]:
        if total is None:
            return None if result.ops_are_types else 0, None
        return total.operators, total.cycles

    for name in after | before:
        old, now = figures(before.get(name), base), figures(after.get(name), new)
        yield TypeChange(name, old[0], now[0], Change(old[1], now[1]))


def _memory(base: Result, new: Result) -> Iterator[MemoryChange]:
    before, after = (
        {"arena": result.arena_bytes, "stack": result.stack_bytes, **result.sections}
        for result in (base, new)
    )
    for name in before | after:
        if before.get(name) is not None or after.get(name) is not None:
            yield MemoryChange(name, Change(before.get(name), after.get(name)))
    # A prediction beside a measurement would show the method's error as a change.
    if base.tflm_arena_source and base.tflm_arena_source == new.tflm_arena_source:
        change = Change(base.tflm_arena_bytes, new.tflm_arena_bytes)
        yield MemoryChange(TFLM_ARENAS[base.tflm_arena_source], change)


def _notes(base: Result, new: Result, alignment: Alignment | None) -> Iterator[str]:
    if base.measure != new.measure:
        yield f"The measures differ, so each ratio is {new.measure} over {base.measure}."
    if bool(base.ops) != bool(new.ops):
        yield (
            f"Only {'BASE' if base.ops else 'NEW'} has a profile, so only the totals are compared. "
            "A profiled total includes the profiler's cost."
        )
    if alignment and not alignment.is_best:
        yield "The graphs are large and differ widely, so a closer pairing of operators may exist."
    for side, result in (("BASE", base), ("NEW", new)):
        if result.ops_are_types and base.ops and new.ops:
            yield f"{side} has only a sum for each type, so single operators are not compared."
        if _has_other_ticks(result):
            yield f"The operators of {side} are not in the total's unit, so they are not compared."
        if result.outputs == "mismatch":
            yield f"{side} computed wrong outputs: {result.outputs_reason or 'no reason is given'}."
    if base.outputs == "match" and new.outputs == "unchecked":
        yield "The outputs of BASE were checked, and those of NEW were not."
    for note in dict.fromkeys([*base.notes, *new.notes]):
        side = "NEW" if note not in base.notes else "BASE" if note not in new.notes else "Both"
        yield f"{side}: {note}"
