"""A PAD before a layer that could pad for itself."""

from dataclasses import replace

from kbench.model.graph import Operator, Subgraph, Tensor
from kbench.model.rewrites.editing import (
    Edit,
    Graphs,
    is_plain_constant,
    listed,
    makers,
    without_unread,
)

_PADS = ("PAD", "PADV2")
_WINDOWED = ("CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D", "AVERAGE_POOL_2D")
_SAME, _VALID = 0, 1  # in the schema's Padding


def without_pads(graphs: Graphs) -> Edit | None:
    layers: list[Operator] = []
    edited = [_absorbed(graph, layers) for graph in graphs]
    if not layers:
        return None
    return Edit(edited, f"Use 'same' padding in place of the PAD before {listed(layers)}")


def _absorbed(graph: Subgraph, layers: list[Operator]) -> Subgraph:
    made_by, edited = makers(graph), []
    for op in graph.operators:
        padded = op.input(0) if op.type in _WINDOWED else None
        if padded and padded in made_by and (source := _unpadded(made_by[padded], op)):
            layers.append(op)
            options = {**op.options, "padding": _SAME}
            edited.append(replace(op, inputs=(source, *op.inputs[1:]), options=options))
        else:
            edited.append(op)
    return without_unread(replace(graph, operators=tuple(edited)), lambda op: op.type in _PADS)


def _unpadded(pad: Operator, layer: Operator) -> Tensor | None:
    """The pad's input, if SAME padding of it gives the layer's output its shape."""
    source, amounts = pad.input(0), pad.input(1)
    if pad.type not in _PADS or layer.options.get("padding") != _VALID or not layer.outputs:
        return None
    if not (source and amounts and is_plain_constant(amounts) and amounts.shape == (4, 2)):
        return None
    shape, strides = layer.outputs[0].shape, [layer.options.get(f"stride_{d}", 0) for d in "hw"]
    if len(source.shape) != 4 or len(shape) != 4 or min(strides) < 1:
        return None
    batch, *spatial, channel = amounts.values().tolist()
    # SAME centres the window, or is one short at the start. A causal pad is something else.
    is_centred = all(abs(before - after) <= 1 for before, after in spatial)
    same = tuple(-(-size // step) for size, step in zip(source.shape[1:3], strides, strict=True))
    return source if is_centred and not any(batch + channel) and shape[1:3] == same else None
