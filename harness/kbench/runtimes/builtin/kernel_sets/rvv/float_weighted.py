"""The float operators with weights, which are repacked so that the channels come last."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Arguments, Call
from kbench.runtimes.builtin.kernel_sets import _passes
from kbench.runtimes.builtin.kernel_sets._passes import sliding_axes
from kbench.runtimes.builtin.kernel_sets.rvv._float_walks import (
    Loop,
    Patch,
    images,
    is_float_on_float_unit,
    walk,
    walking,
    window_patches,
)

serves = is_float_on_float_unit
_product = partial(walking, "float_product.h", "FloatProduct")


def _sliding(reference: Call, layer: Arguments, weights: Any) -> Call:
    """`weights` are [groups, height, width, depth, channels]."""
    data, output = layer["input"], layer["output"]
    groups, height, width, depth, channels = weights.shape
    patches = window_patches(
        sliding_axes(reference, (height, width), output),
        (data.shape, output.shape),
        depth * channels,
        Loop(depth, 1, channels),
    )
    each = Loop(groups, depth, weights[0].size, channels)
    way = walk(patches, channels, layer["bounds"], batches=images(data, output), groups=each)
    return _product(layer, weights, way)


def conv(_op: Operator, reference: Call, _vlen: int) -> Call:
    layer = _passes.constant_layer(reference)
    weights = layer["weights"].values()
    groups = np.stack(np.split(weights, layer["input"].shape[3] // weights.shape[3]))
    return _sliding(reference, layer, np.moveaxis(groups, 1, -1))


def depthwise(_op: Operator, reference: Call, _vlen: int) -> Call:
    layer = reference.args["layer"]
    data, weights, output = layer["input"], layer["weights"], layer["output"]
    _, height, width, channels = weights.shape
    if channels != data.shape[3]:  # each input channel is a group, whose channels are its copies
        values = _passes.constant_layer(reference)["weights"].values()
        groups = np.moveaxis(values.reshape(height, width, 1, data.shape[3], -1), 3, 0)
        return _sliding(reference, layer, groups)
    axes = sliding_axes(reference, (height, width), output)
    patches = window_patches(axes, (data.shape, output.shape), channels)
    way = walk(patches, channels, layer["bounds"], batches=images(data, output))
    return walking("float_channelwise.h", "FloatDepthwise", layer, weights, way)


def transpose_conv(_op: Operator, reference: Call, _vlen: int) -> Call:
    layer, phases = _passes.constant_layer(reference), _passes.transpose_conv(reference).passes
    data, output = layer["input"], layer["output"]
    depth, channels, shapes = data.shape[3], output.shape[3], (data.shape, output.shape)
    starts = itertools.accumulate((phase.weights.size for phase in phases), initial=0)
    patches = itertools.chain.from_iterable(
        window_patches((p.y, p.x), shapes, depth * channels, Loop(depth, 1, channels), start)
        for p, start in zip(phases, starts, strict=False)
    )
    weights = np.concatenate([np.moveaxis(phase.weights, 0, -1).ravel() for phase in phases])
    way = walk(patches, channels, layer["bounds"], batches=images(data, output))
    return _product(layer, weights, way)


def fully_connected(_op: Operator, reference: Call, _vlen: int) -> Call:
    layer = _passes.constant_layer(reference)
    units, depth = layer["weights"].shape
    rows = layer["output"].size // units
    patch = Patch([Loop(rows, depth, 0, units)], [Loop(depth, 1, units)])
    call = _product(layer, layer["weights"].values().T, walk([patch], units, layer["bounds"]))
    return replace(call, kernel="FloatRowProduct") if rows == 1 else call


def batch_matmul(op: Operator, reference: Call, _vlen: int) -> Call:
    args = reference.args
    rows, columns, depth = args["rows"], args["columns"], args["depth"]
    weights, is_turned = args["right"]["tensor"], op.options.get("adj_y")
    if is_turned and weights.data:
        weights, is_turned = weights.values().swapaxes(-1, -2), False
    row_step, term_step = (1, rows) if op.options.get("adj_x") else (depth, 1)
    counts = args["batches"]
    outputs = [rows * columns * int(np.prod(counts[axis + 1 :])) for axis in range(len(counts))]
    outer, middle, inner = map(Loop, counts, args["left"]["steps"], args["right"]["steps"], outputs)
    pixels = [Loop(rows, row_step, 0, columns)]
    terms = [Loop(depth, term_step, 1 if is_turned else columns)]
    patches = (Patch(pixels, terms, outer.times(n)) for n in range(outer.passes))
    step = depth if is_turned else 1
    way = walk(patches, columns, channel_step=step, batches=middle, groups=inner)
    kernel = "FloatStridedProduct" if is_turned else "FloatProduct"
    tensors = {"input": args["left"]["tensor"], "output": args["output"]}
    return walking("float_product.h", kernel, tensors, weights, way)


OPERATORS = {
    "CONV_2D": conv,
    "DEPTHWISE_CONV_2D": depthwise,
    "FULLY_CONNECTED": fully_connected,
    "TRANSPOSE_CONV": transpose_conv,
    "BATCH_MATMUL": batch_matmul,
}
