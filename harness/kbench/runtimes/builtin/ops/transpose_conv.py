"""TRANSPOSE_CONV."""

import numpy as np

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import require_shape
from kbench.runtimes.builtin.ops._weighted import read_layer
from kbench.runtimes.builtin.ops._window import require_image, slide


def prepare(op: Operator, _model: Model) -> Call:
    # Input 0 holds the output's shape. TFLM goes by the stored shape and never reads it.
    layer = read_layer(op, int16_biases=("int16", "int64"), data_at=2)
    output = layer.output
    require_image(layer.weights, "weights")
    require_image(output, "output")
    channels, height, width, depth = layer.weights.shape
    require_shape(output, "output", (*output.shape[:3], channels))
    # The geometry is that of the convolution that leads from the output back to the input.
    window = slide(op, output, (height, width))
    require_image(layer.input, "input")
    size = layer.input.shape[1:3]
    require_shape(layer.input, "input", (output.shape[0], *size, depth))
    sums = Scratch(output.size * np.dtype(layer.sum_type).itemsize)
    args = {
        "layer": layer.convolution_args(channels),
        "window": window.args,
        "sums": None if layer.is_float else sums,
    }
    bias_type = layer.bias.dtype if layer.bias else layer.sum_type
    return Call(
        "transpose_conv.h",
        "TransposeConv",
        (*layer.types, bias_type),
        args,
        oddity=layer.oddity(size == window.steps),
    )


OPERATORS = {"TRANSPOSE_CONV": prepare}
