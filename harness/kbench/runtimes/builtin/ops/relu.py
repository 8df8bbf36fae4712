"""RELU, RELU6 and LEAKY_RELU."""

import math

import numpy as np

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._elementwise import (
    activation_tensors,
    require_symmetric_int16,
    single,
    zero_offsets,
)
from kbench.runtimes.builtin.quantization import (
    factor,
    round_away,
    scale,
    source_scale,
    stored_zero_point,
)


def prepare_relu(op: Operator, _model: Model) -> Call:
    data, output = activation_tensors(op)
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call("relu.h", "Relu", (data.dtype,), args, struct="UnaryArgs")
    require_symmetric_int16(data, output)
    args |= {
        **zero_offsets(data, output),
        "factor": factor(source_scale(data) / scale(output)),
    }
    return Call("relu.h", "QuantizedRelu", (data.dtype,), args)


def prepare_relu6(op: Operator, _model: Model) -> Call:
    data, output = activation_tensors(op)
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call("relu.h", "Relu6", (data.dtype,), args, struct="UnaryArgs")
    # TFLM does not rescale here: the output keeps the input's units whatever it declares.
    zero = stored_zero_point(data)
    steps = min(single(6 / scale(data)), np.iinfo(data.dtype).max - zero)
    args |= {"zero": zero, "six": zero + round_away(steps)}
    return Call("relu.h", "QuantizedRelu6", (data.dtype,), args)


def prepare_leaky_relu(op: Operator, _model: Model) -> Call:
    data, output = activation_tensors(op)
    alpha = single(op.options.get("alpha", 0.0))
    require(math.isfinite(alpha), f"with an alpha of {alpha}")
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call("relu.h", "LeakyRelu", (data.dtype,), args | {"alpha": alpha})
    args |= {
        **zero_offsets(data, output),
        "factor": factor(source_scale(data) / scale(output)),
        "leak_factor": factor(source_scale(data) * abs(alpha) / scale(output)),
        "leak_sign": -1 if alpha < 0 else 1,
    }
    return Call("relu.h", "QuantizedLeakyRelu", (data.dtype,), args)


OPERATORS = {"RELU": prepare_relu, "RELU6": prepare_relu6, "LEAKY_RELU": prepare_leaky_relu}
