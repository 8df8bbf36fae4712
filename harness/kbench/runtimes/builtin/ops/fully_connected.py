"""FULLY_CONNECTED."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._weighted import Layer, read_layer
from kbench.runtimes.builtin.quantization import scale, scales, stored_zero_point

_BIAS_SCALE_TOLERANCE = 0.02  # in steps of the output; TFLM refuses more


def _common_factor(layer: Layer) -> float:
    """The factor for weights that have a single scale."""
    product = scale(layer.input) * scale(layer.weights)
    if layer.bias:
        stated = layer.bias.quantization.scales if layer.bias.quantization else ()
        error = abs(product - (stated[0] if stated else 0))
        require(
            error / scale(layer.output) <= _BIAS_SCALE_TOLERANCE,
            "with a bias whose scale is not the input's times the weights'",
        )
    return product / scale(layer.output)


def prepare(op: Operator, _model: Model) -> Call:
    layer = read_layer(op, int16_biases=("int32", "int64"))
    weights, output = layer.weights, layer.output
    require(not op.options.get("weights_format"), "with shuffled weights")
    require(len(weights.shape) == 2 and weights.size, "with weights that are not a matrix")
    units, depth = weights.shape
    require(
        output.shape[-1:] == (units,) and layer.input.size * units == output.size * depth,
        "with shapes that do not fit together",
    )
    layer.require_bias(units)
    if layer.is_float:
        kernel, factors = "FullyConnected", []
    elif len(scales(weights)) > 1:
        kernel, factors = "FullyConnectedPerChannel", layer.channel_factors(units)
    else:
        kernel, factors = "FullyConnected", [_common_factor(layer)]
    args = {"layer": layer.args(factors), "weight_offset": -stored_zero_point(weights)}
    return Call("fully_connected.h", kernel, layer.types, args, "FullyConnectedArgs")


OPERATORS = {"FULLY_CONNECTED": prepare}
