"""The operators with weights. All but a plain depthwise one become passes of one matrix product,
with their weights repacked for it. firmware/builtin/kernels/rvv/conv.h defines the terms."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from kbench.model.graph import Array, Operator
from kbench.runtimes.builtin.call import Call, Packed, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets import _passes
from kbench.runtimes.builtin.kernel_sets._passes import Args, Pass, Product

_TILE_PIXELS = 6  # kTilePixels
_DEPTHWISE_PIXELS = 16  # kDepthwisePixels
_UNROLLED = 4
_LONGEST_INT16_PART = 508  # so many products of int16 and int8 always fit 32 bits


def _length(each: Pass) -> int:
    return -(-int(each.weights[0].size) // _UNROLLED) * _UNROLLED


def _fields(each: Pass) -> list[int]:
    channels, _, _, depth = each.weights.shape
    place = [each.first_input, depth, each.first_output, channels, _length(each)]
    return [*astuple(each.y), *astuple(each.x), *place]


def _packed(each: Pass, lanes: int) -> Iterator[Array]:
    rows = each.weights.reshape(len(each.weights), each.weights[0].size)
    padded = np.pad(rows, [(0, 0), (0, _length(each) - rows.shape[1])])
    return (padded[first : first + lanes].T.ravel() for first in range(0, len(rows), lanes))


def _layer(reference: Call) -> Args:
    layer = _passes.constant_layer(reference)
    require(
        not reference.args.get("weight_offset"), "weights with a zero point have no vector kernel"
    )
    is_centered = layer["input"].dtype == "int8" or not layer["input_offset"]
    require(is_centered, "int16 with a zero point has no vector kernel")
    return layer


def _finish(layer: Args, channels: int, sum_type: str) -> dict[str, object]:
    biases = layer["bias"].values().ravel() if layer["bias"] else np.zeros(channels)
    return {
        "output": layer["output"],
        "biases": Packed(biases.astype(sum_type)),
        "multipliers": np.resize(layer["multipliers"], channels),
        "shifts": np.resize(layer["shifts"], channels),
        "offset": layer["output_offset"],
        "bounds": layer["bounds"],
    }


def _product(reference: Call, product: Product, vlen: int) -> Call:
    passes = product.passes
    layer, (dtype, _, sum_type, *_), lanes = _layer(reference), reference.types, vlen // 8
    longest = max(max(_length(each) for each in passes), _UNROLLED)
    part = _LONGEST_INT16_PART if dtype == "int16" else longest
    (batches, *source), (_, *result) = product.input_shape, product.output_shape
    args = {
        "input": layer["input"],
        "input_offset": layer["input_offset"],
        "batches": batches,
        "in": source,
        "out": result,
        "passes": Packed(np.array([_fields(each) for each in passes], np.int32)),
        "pass_count": len(passes),
        "weights": Packed(
            np.concatenate([rows for each in passes for rows in _packed(each, lanes)])
        ),
        "lanes": lanes,
        "part_length": part,
        "windows": Scratch(2 * _TILE_PIXELS * longest),
        "sums": Scratch(4 * _TILE_PIXELS * lanes * -(-longest // part)),
        "finish": _finish(layer, result[-1], sum_type),
    }
    return Call("rvv/conv.h", "VectorConv", (dtype, sum_type), args)


def conv(_op: Operator, reference: Call, vlen: int) -> Call:
    return _product(reference, _passes.conv(reference), vlen)


def depthwise(_op: Operator, reference: Call, vlen: int) -> Call:
    layer, (dtype, _, sum_type), lanes = _layer(reference), reference.types, vlen // 8
    _, height, width, channels = layer["weights"].shape
    # With a multiplier, each input channel is a group whose lanes are its copies.
    if channels != layer["input"].shape[3] or height * width > _LONGEST_INT16_PART:
        return _product(reference, _passes.depthwise(reference), vlen)
    args = {
        "input": layer["input"],
        "input_offset": layer["input_offset"],
        "weights": layer["weights"],
        "window": reference.args["window"],
        "lanes": lanes,
        "sums": Scratch(4 * _DEPTHWISE_PIXELS * lanes),
        "finish": _finish(layer, channels, sum_type),
    }
    return Call("rvv/depthwise.h", "VectorDepthwise", (dtype, sum_type), args)


def fully_connected(_op: Operator, reference: Call, vlen: int) -> Call:
    return _product(reference, _passes.fully_connected(reference), vlen)


def transpose_conv(_op: Operator, reference: Call, vlen: int) -> Call:
    return _product(reference, _passes.transpose_conv(reference), vlen)


OPERATORS = {
    "CONV_2D": conv,
    "DEPTHWISE_CONV_2D": depthwise,
    "FULLY_CONNECTED": fully_connected,
    "TRANSPOSE_CONV": transpose_conv,
}
