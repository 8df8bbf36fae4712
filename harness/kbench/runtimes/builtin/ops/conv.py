"""CONV_2D and DEPTHWISE_CONV_2D."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import option, require, require_shape
from kbench.runtimes.builtin.ops._weighted import Layer, read_layer
from kbench.runtimes.builtin.ops._window import require_image, slide


def _call(kernel: str, layer: Layer, channels: int) -> Call:
    window = slide(layer.op, layer.input, layer.weights.shape[1:3])
    require_image(layer.output, "output")
    size = layer.output.shape[1:3]
    require_shape(layer.output, "output", (layer.input.shape[0], *size, channels))
    args = {"layer": layer.convolution_args(channels), "window": window.args}
    return Call(
        "conv.h", kernel, layer.types, args, "ConvArgs", oddity=layer.oddity(size == window.steps)
    )


def prepare_conv(op: Operator, _model: Model) -> Call:
    layer = read_layer(op, int16_biases=("int32", "int64"))
    require_image(layer.input, "input")
    require_image(layer.weights, "weights")
    channels, _, _, depth = layer.weights.shape
    groups, left_over = divmod(layer.input.shape[3], depth)
    require(not left_over and channels % groups == 0, "with channels that do not form equal groups")
    return _call("Conv", layer, channels)


def prepare_depthwise(op: Operator, _model: Model) -> Call:
    layer = read_layer(op, int16_biases=("int64",))
    require_image(layer.input, "input")
    require_image(layer.weights, "weights")
    copies = option(op, "depth_multiplier")
    require(0 < copies < 2**15, f"with a depth multiplier of {copies}")
    channels = layer.input.shape[3] * copies
    require_shape(layer.weights, "weights", (1, *layer.weights.shape[1:3], channels))
    return _call("DepthwiseConv", layer, channels)


OPERATORS = {"CONV_2D": prepare_conv, "DEPTHWISE_CONV_2D": prepare_depthwise}
