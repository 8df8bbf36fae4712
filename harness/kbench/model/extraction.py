"""Cuts some operators out of a model, as a model of their own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kbench.base.errors import InputError
from kbench.model.graph import Model, Operator, Subgraph, Tensor

_RANGE = re.compile(r"(\d{1,9})(?:(?:-|\.\.)(\d{1,9}))?")


def _can_stand_alone(operator: Operator) -> bool:
    """State and subgraphs belong to the whole model, and the writer keeps no custom data."""
    tensors = filter(None, (*operator.inputs, *operator.outputs))
    is_special = operator.is_custom or operator.callees or "LSTM" in operator.type
    return not is_special and all(tensor.dtype != "resource" for tensor in tensors)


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
    if alone := [
        operators[index] for index in sorted(chosen) if _can_stand_alone(operators[index])
    ]:
        return alone
    raise InputError(
        f"--only {wish}: {operators[min(chosen)].type} cannot run apart from its model; choose "
        "operators with no variables, subgraphs or custom data"
    )


def outside_inputs(operators: Sequence[Operator]) -> list[Tensor]:
    """What the operators read that neither they nor the file supply."""
    written = {tensor for op in operators for tensor in op.outputs}
    read = dict.fromkeys(tensor for op in operators for tensor in op.inputs if tensor)
    return [t for t in read if t.data is None and not t.is_variable and t not in written]


def extract(operators: Sequence[Operator]) -> bytes:
    touched = dict.fromkeys(t for op in operators for t in (*op.inputs, *op.outputs) if t)
    new = {tensor: replace(tensor, index=index) for index, tensor in enumerate(touched)}
    read = {tensor for op in operators for tensor in op.inputs}
    subgraph = Subgraph(
        tensors=tuple(new.values()),
        inputs=tuple(new[tensor] for tensor in outside_inputs(operators)),
        outputs=tuple(new[t] for op in operators for t in op.outputs if t not in read),
        operators=tuple(
            replace(
                op,
                inputs=tuple(new[tensor] if tensor else None for tensor in op.inputs),
                outputs=tuple(new[tensor] for tensor in op.outputs),
            )
            for op in operators
        ),
    )
    from kbench.model.writer import write_model  # it loads numpy

    return write_model([subgraph])


def renumbered(model: Model, indices: Sequence[int]) -> Model:
    """An extracted model whose operators have the numbers that they had in the whole one."""
    if not indices:
        return model
    pairs = zip(model.main.operators, indices, strict=True)
    main = replace(model.main, operators=tuple(replace(op, index=index) for op, index in pairs))
    return replace(model, subgraphs=(main,))
