"""Cuts some operators out of a model, as a model of their own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kbench.base.errors import InputError
from kbench.model.calls import called, with_callees
from kbench.model.graph import Model, Operator, Subgraph, Tensor

_RANGE = re.compile(r"(\d{1,9})(?:(?:-|\.\.)(\d{1,9}))?")


def select(model: Model, wish: str) -> list[Operator]:
    """`wish` lists indices, ranges such as 3-7 (both ends included), and types."""
    operators, chosen = model.main.operators, set[int]()
    for part in (part.strip() for part in wish.split(",")):
        if found := _RANGE.fullmatch(part):
            first, last = int(found[1]), int(found[2] or found[1])
            if not first <= last < len(operators):
                raise InputError(
                    f"--only {part}: {model.name} has operators 0 to {len(operators) - 1}"
                )
            chosen.update(range(first, last + 1))
        elif typed := [op.index for op in operators if op.type.upper() == part.upper()]:
            chosen.update(typed)
        else:
            known = ", ".join(sorted({op.type for op in operators}))
            raise InputError(
                f"--only {part!r}: give an index, a range such as 3-7, or one of {known}"
            )
    return [operators[index] for index in sorted(chosen)]


def with_state(model: Model, chosen: Sequence[Operator]) -> list[Operator]:
    """Adds the operators that make their handles, and that write the variables which they read."""
    makers = {t: op for op in model.main.operators for t in op.outputs if t.dtype == "resource"}
    writers: dict[tuple[str, str], list[Operator]] = {}
    for op in model.main.operators:
        if op.type == "ASSIGN_VARIABLE" or op.callees:
            for name in _variables(model, op, makers):
                writers.setdefault(name, []).append(op)
    found, pending = set(), list(chosen)
    while pending:
        if (op := pending.pop()) in found:
            continue
        found.add(op)
        pending += (makers[tensor] for tensor in op.inputs if tensor in makers)
        if op.type not in ("ASSIGN_VARIABLE", "CALL_ONCE"):
            for name in _variables(model, op, makers):
                pending += writers.pop(name, ())
    return sorted(found, key=lambda op: op.index)


def _variables(
    model: Model, op: Operator, makers: Mapping[Tensor, Operator]
) -> set[tuple[str, str]]:
    inner = (each for n in called([op], model.subgraphs) for each in model.subgraphs[n].operators)
    handles = (*(makers[t] for t in op.inputs if t and t in makers), *inner)
    return {each.variable_name for each in handles if each.type == "VAR_HANDLE"}


def outside_inputs(operators: Sequence[Operator]) -> list[Tensor]:
    """What the operators read that neither they nor the file supply."""
    written = {tensor for op in operators for tensor in op.outputs}
    read = dict.fromkeys(tensor for op in operators for tensor in op.inputs if tensor)
    return [t for t in read if t.data is None and not t.is_variable and t not in written]


def extract(operators: Sequence[Operator], subgraphs: Sequence[Subgraph] = ()) -> bytes:
    """`subgraphs` are those of the whole model, which the operators may call."""
    listed = (t for op in operators for t in (*op.inputs, *op.outputs, *op.intermediates))
    touched = dict.fromkeys(filter(None, listed))
    new = {tensor: replace(tensor, index=index) for index, tensor in enumerate(touched)}
    read = {tensor for op in operators for tensor in op.inputs}
    results = (t for op in operators for t in op.outputs if t not in read and t.dtype != "resource")
    subgraph = Subgraph(
        tensors=tuple(new.values()),
        inputs=tuple(new[tensor] for tensor in outside_inputs(operators)),
        outputs=tuple(new[tensor] for tensor in results),
        operators=tuple(
            replace(
                op,
                inputs=tuple(new[tensor] if tensor else None for tensor in op.inputs),
                outputs=tuple(new[tensor] for tensor in op.outputs),
                intermediates=tuple(new[tensor] for tensor in op.intermediates),
            )
            for op in operators
        ),
    )
    from kbench.model.writer import write_model  # it loads numpy

    return write_model(with_callees(subgraph, subgraphs))


def renumbered(model: Model, indices: Sequence[int]) -> Model:
    """An extracted model whose operators have the numbers that they had in the whole one."""
    if not indices:
        return model
    pairs = zip(model.main.operators, indices, strict=True)
    main = replace(model.main, operators=tuple(replace(op, index=index) for op, index in pairs))
    return replace(model, subgraphs=(main, *model.subgraphs[1:]))
