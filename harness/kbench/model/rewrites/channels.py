"""Layers with a whole number of vectors of channels. New channels are copies of the first ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.model.rewrites import sharing
from kbench.model.rewrites.channel_ties import DENSE, channels, free_groups
from kbench.model.rewrites.editing import Edit, Graphs, holding, listed, operators, substituted

# Past these it is another design, and no rounding.
_MOST_GROWTH, _MOST_LOSS = Fraction(4), Fraction(3, 4)
_MOST_LISTED = 3


def rounded(graphs: Graphs, lanes: int, is_up: bool) -> Edit | None:
    new: dict[Tensor, Tensor] = {}
    steps: dict[tuple[int, int], None] = {}
    made = {op.outputs[0] for op in operators(graphs) if op.macs}
    for group in free_groups(graphs):
        old = min(map(channels, group))
        count = _rounded_count(group, old, lanes, is_up)
        is_whole = all(channels(tensor) % old == 0 for tensor in group)
        is_near = _MOST_LOSS <= Fraction(count, old) <= _MOST_GROWTH
        if count != old and is_whole and is_near and made.intersection(group):
            steps[old, count] = None
            new |= {t: replace(t, shape=(*t.shape[:-1], channels(t) // old * count)) for t in group}
    if not new:
        return None
    layers = [op for op in operators(graphs) if op.macs and op.outputs[0] in new]
    texts = [f"{old} to {count}" for old, count in sorted(steps)]
    counts = ", ".join(texts[:_MOST_LISTED] + ["..."] * (len(texts) > _MOST_LISTED))
    change = f"Round channels {'up' if is_up else 'down'} to whole vectors ({counts})"
    return Edit(_edited(graphs, new), f"{change} in {listed(layers)}")


def _rounded_count(group: Sequence[Tensor], count: int, lanes: int, is_up: bool) -> int:
    width = max(lanes // min(np.dtype(tensor.dtype).itemsize for tensor in group), 1)
    return (count + (width - 1) * is_up) // width * width


def _edited(graphs: Graphs, new: Mapping[Tensor, Tensor]) -> Graphs:
    variables = sharing.variables(graphs) or {}
    states = {
        name: channels(new[tensor])
        for op, name in variables.items()
        for tensor in sharing.values_of(op)
        if tensor in new
    }

    def refitted(op: Operator) -> Operator:
        first = op.input(1)
        if op in variables and variables[op] in states and first and first.data is not None:
            return replace(op, inputs=(op.inputs[0], _resized(first, -1, states[variables[op]])))
        return _with_constants(op, new) if any(t in new for t in (*op.inputs, *op.outputs)) else op

    return [
        substituted(replace(graph, operators=tuple(map(refitted, graph.operators))), new)
        for graph in graphs
    ]


def _with_constants(op: Operator, new: Mapping[Tensor, Tensor]) -> Operator:
    data = op.input(op.facts.data)
    if not data or not op.outputs:
        return op
    output = op.outputs[0]
    before, after = channels(new.get(data, data)), channels(new.get(output, output))
    inputs, options = list(op.inputs), dict(op.options)
    for at, tensor in enumerate(op.inputs):
        if not tensor or tensor.data is None:
            continue
        if op.type in DENSE and at == 1:
            inputs[at] = _resized(_resized(tensor, 0, after), -1, before)
        elif (op.type, at) in (("TRANSPOSE_CONV", 0), ("RESHAPE", 1)):
            shape = new.get(output, output).shape
            inputs[at] = holding(tensor, np.array(shape, tensor.dtype))
        elif (op.type, at) == ("STRIDED_SLICE", 2):
            inputs[at] = holding(tensor, np.array([*tensor.values()[:-1], after], tensor.dtype))
        elif (op.type, at) == ("STRIDED_SLICE", 1):
            inputs[at] = holding(tensor, np.array([*tensor.values()[:-1], 0], tensor.dtype))
        elif op.facts.weights or (tensor in sharing.values_of(op) and channels(tensor) > 1):
            inputs[at] = _resized(tensor, -1, after)
    if options.get("new_shape"):
        options["new_shape"] = new.get(output, output).shape
    if op.type == "DEPTHWISE_CONV_2D":
        options["depth_multiplier"] = after // before
    return replace(op, inputs=tuple(inputs), options=options)


def _resized(constant: Tensor, axis: int, count: int) -> Tensor:
    if not constant.shape or (old := constant.shape[axis]) in (0, count):
        return constant
    picks, units = np.arange(count) % old, constant.quantization
    # Some converters give a bias the axis of its weights.
    is_along = units and (len(constant.shape) == 1 or units.axis == axis % len(constant.shape))
    if units and is_along and len(units.scales) == old:
        scales, zeros = (
            np.resize(each, count).tolist() for each in (units.scales, units.zero_points)
        )
        units = replace(units, scales=tuple(scales), zero_points=tuple(zeros))
    return holding(constant, constant.values().take(picks, axis), units)
