"""FULLY_CONNECTED."""

from kbench.model.graph import Operator
from kbench.render.builtin.call import Call
from kbench.render.builtin.checks import only_output, require, require_type, required_input
from kbench.render.builtin.quantization import activation, factor, scale, zero_point


def prepare(op: Operator) -> Call:
    data, weights, bias = required_input(op, 0), required_input(op, 1), op.input(2)
    output = only_output(op)
    require_type(data, "input", "int8")
    require_type(weights, "weights", "int8")
    require_type(output, "output", "int8")
    require(len(weights.shape) == 2 and weights.size, "with weights that are not a matrix")
    units, depth = weights.shape
    require(data.size * units == output.size * depth, "with shapes that do not fit together")
    args = {
        "input": data,
        "weights": weights,
        "bias": bias,
        "output": output,
        "input_offset": -zero_point(data),
        "output_offset": zero_point(output),
        "factor": factor(scale(data) * scale(weights) / scale(output)),
        "bounds": activation(op, output),
    }
    return Call("fully_connected.h", "FullyConnected", (data.dtype,), args)


OPERATORS = {"FULLY_CONNECTED": prepare}
