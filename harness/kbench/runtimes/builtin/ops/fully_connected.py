"""FULLY_CONNECTED."""

import math
from dataclasses import replace

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._weighted import Layer, read_layer, stated_scale
from kbench.runtimes.builtin.quantization import scale, scales, source_scale, stored_zero_point

_BIAS_SCALE_TOLERANCE = 0.02  # in steps of the output; TFLM refuses more


def _common_factor(layer: Layer) -> float:
    """The factor for weights that have a single scale."""
    product = source_scale(layer.input) * source_scale(layer.weights)
    if layer.bias:
        error = abs(product - stated_scale(layer.bias))
        require(
            error / scale(layer.output) <= _BIAS_SCALE_TOLERANCE,
            "with a bias whose scale is not the input's times the weights'",
        )
    return product / scale(layer.output)


def prepare(op: Operator, _model: Model) -> Call:
    layer = read_layer(op, int16_biases=("int32", "int64"))
    weights, output = layer.weights, layer.output
    require(not op.options.get("weights_format"), "with shuffled weights")
    is_matrix = len(weights.shape) >= 2 and 0 < weights.size == math.prod(weights.shape[-2:])
    require(is_matrix, "with weights that are not a matrix")
    units, depth = weights.shape[-2:]
    spare = layer.input.size * units - output.size * depth
    require(
        output.shape[-1:] == (units,) and spare >= 0,
        "with shapes that do not fit together",
    )
    layer.require_bias(units)
    offset = -stored_zero_point(weights)
    if layer.is_float:
        kernel, factors = "FullyConnected", []
    elif len(scales(weights)) > 1:
        kernel, factors, offset = "FullyConnectedPerChannel", layer.channel_factors(units), 0
    else:
        kernel, factors = "FullyConnected", [_common_factor(layer)]
    if len(weights.shape) > 2:  # the kernels take a matrix
        require(weights.data, f"with weights of rank {len(weights.shape)} that are not constant")
        layer = replace(layer, weights=replace(weights, shape=(units, depth)))
    args = {"layer": layer.args(factors), "weight_offset": offset}
    return Call(
        "fully_connected.h",
        kernel,
        layer.types,
        args,
        "FullyConnectedArgs",
        oddity=layer.oddity(not spare),
    )


OPERATORS = {"FULLY_CONNECTED": prepare}
