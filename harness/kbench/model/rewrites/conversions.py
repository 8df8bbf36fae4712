"""Conversions that a neighbour, or the model's caller, could absorb."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from kbench.base.text import plural
from kbench.model.graph import Operator, Quantization, Subgraph, Tensor
from kbench.model.rewrites import constants, precision, sharing
from kbench.model.rewrites.editing import (
    Edit,
    Graphs,
    is_plain_constant,
    listed,
    makers,
    operands,
    operators,
    readers,
    substituted,
    without_unread,
)
from kbench.model.rewrites.round_trips import CONVERSIONS

_LAYER_TYPES = ("int8", "int16")
_TAKES_ANY_SCALE = sharing.KEEPS_SCALE | sharing.RESCALES | {*CONVERSIONS, "LOGISTIC", "TANH"}


def without_inner_conversions(graphs: Graphs) -> Edit | None:
    edited = graphs
    for dtype in _LAYER_TYPES:
        edited = precision.converted(edited, _float_detours(edited, dtype), dtype)
    edited = _without_rescaling(edited)
    if (saved := _conversions(graphs) - _conversions(edited)) <= 0:
        return None
    left = {op.outputs[0].name for op in operators(edited) if op.type in CONVERSIONS}
    layers = [layer for graph in graphs for layer in _makers_of_converted(graph, left)]
    where = f", after {listed(layers)}" if layers else ""
    change = "Keep values and state in integers of one scale, to drop"
    return Edit(edited, f"{change} {plural(saved, 'conversion')}{where}")


def without_outer_conversions(graphs: Graphs) -> Edit | None:
    """The model takes and gives the integers that its layers work on."""
    main = graphs[0]
    read_by, made_by = readers(main), makers(main)
    entries: dict[Tensor, Operator] = {}
    for tensor in main.inputs:
        found = read_by.get(tensor, [])
        if len(found) == 1 and tensor not in main.outputs and _changes_type(found[0], tensor):
            entries[tensor] = found[0]
    exits = {
        tensor: op.inputs[0]
        for tensor in main.outputs
        if (op := made_by.get(tensor)) and op not in entries.values() and _changes_type(op, tensor)
        if op.inputs[0] and op.inputs[0].data is None and op.inputs[0] not in main.outputs
    }
    if not entries and not exits:
        return None
    edited = replace(
        main,
        inputs=tuple(entries[t].outputs[0] if t in entries else t for t in main.inputs),
        outputs=tuple(exits.get(tensor, tensor) for tensor in main.outputs),
        operators=tuple(op for op in main.operators if op not in entries.values()),
    )
    if not (edited := without_unread(edited, lambda op: op.type in CONVERSIONS)).operators:
        return None
    sides = " and ".join(side for side, found in (("inputs", entries), ("outputs", exits)) if found)
    inner = [*(op.outputs[0] for op in entries.values()), *exits.values()]
    types = " and ".join(dict.fromkeys(tensor.dtype for tensor in inner))
    change = f"Make the model's {sides} {types}, which leaves converting them to its caller"
    return Edit([edited, *graphs[1:]], change)


def _changes_type(op: Operator, outer: Tensor) -> bool:
    inner = [tensor.dtype for tensor in operands(op) if tensor is not outer]
    is_conversion = op.type in CONVERSIONS and len(inner) == 1
    return is_conversion and inner[0] in _LAYER_TYPES and outer.dtype not in _LAYER_TYPES


def _conversions(graphs: Graphs) -> int:
    return sum(op.type in CONVERSIONS for op in operators(graphs))


def _makers_of_converted(graph: Subgraph, left: set[str]) -> Iterator[Operator]:
    made_by = makers(graph)
    for op in graph.operators:
        if op.type in CONVERSIONS and op.outputs[0].name not in left:
            maker = made_by.get(op.inputs[0]) if op.inputs[0] else None
            if maker and maker.type not in sharing.MOVERS:
                yield maker


def _float_detours(graphs: Graphs, dtype: str) -> list[Operator]:
    """Operators that only move floats, which came from integers or go to them, and nowhere else."""
    floats = precision.float_operators(graphs)
    movers = [op for op in floats if op.type in sharing.MOVERS and precision.can_convert(op, dtype)]
    leader, moving = sharing.scale_groups(graphs, movers).leader, set(movers)
    needed = {leader(t) for graph in graphs for t in (*graph.inputs, *graph.outputs)}
    converted: set[Hashable] = set()
    for op in operators(graphs):
        if op.type in CONVERSIONS and any(tensor.dtype == dtype for tensor in operands(op)):
            converted.update(map(leader, operands(op)))
        elif op not in moving:
            needed.update(map(leader, operands(op)))
    variables, detours = sharing.variables(graphs) or {}, converted - needed
    return [op for op in movers if leader(variables.get(op) or op.outputs[0]) in detours]


def _without_rescaling(graphs: Graphs) -> Graphs:
    """Where QUANTIZE only changes a scale, the layer before it makes that scale itself."""
    ops = list(operators(graphs))
    leader = sharing.scale_groups(graphs, ops).leader
    fixed = {leader(t) for graph in graphs for t in (*graph.inputs, *graph.outputs)}
    for op in ops:
        has_constants = any(t.data is not None for t in sharing.values_of(op))
        is_stuck = op.type in sharing.VARIABLE_ACCESS or any(t.compression for t in operands(op))
        if is_stuck or op.type not in _TAKES_ANY_SCALE:
            fixed.update(map(leader, operands(op)))
        elif op.type in ("LOGISTIC", "TANH") or (op.type in sharing.KEEPS_SCALE and has_constants):
            fixed.update(map(leader, op.outputs))
    units: dict[Hashable, Quantization | None] = {}
    for op in filter(_is_rescaling, ops):
        source, result = map(leader, operands(op))
        if source not in fixed and result not in units:
            units[source] = op.outputs[0].quantization
            fixed.update((source, result))
    new = {
        tensor: replace(tensor, quantization=units[leader(tensor)])
        for op in ops
        for tensor in operands(op)
        if leader(tensor) in units
    }
    changed = set(new.values())
    return [_settled(substituted(graph, new), changed) for graph in graphs]


def _is_rescaling(op: Operator) -> bool:
    types = [tensor.dtype for tensor in operands(op) if tensor.quantization]
    return op.type == "QUANTIZE" and len(types) == 2 and types[0] == types[1]


def _settled(graph: Subgraph, changed: set[Tensor]) -> Subgraph:
    """Without rescalings that now do nothing, and with biases in the units of their new sums."""
    kept, same = [], dict[Tensor, Tensor]()
    for op in graph.operators:
        source = op.input(0)
        if source and _is_rescaling(op) and source.quantization == op.outputs[0].quantization:
            same[op.outputs[0]] = same.get(source, source)
        else:
            kept.append(_with_new_bias(op) if op.input(op.facts.data) in changed else op)
    return substituted(replace(graph, operators=tuple(kept)), same)


def _with_new_bias(op: Operator) -> Operator:
    at = max(op.facts.data, 1) + 1
    bias, pair = op.input(at), op.data_and_weights
    if not (bias and pair and pair[1].quantization and is_plain_constant(bias)):
        return op
    units = constants.sum_units(*pair)
    if not bias.quantization or len(bias.quantization.scales) != len(units.scales):
        return op
    real = bias.values() * bias.quantization.scales
    new = constants.stored(replace(bias, dtype="float64", data=real.tobytes()), bias.dtype, units)
    return replace(op, inputs=(*op.inputs[:at], new, *op.inputs[at + 1 :]))
