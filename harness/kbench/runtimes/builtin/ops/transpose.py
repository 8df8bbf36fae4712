"""TRANSPOSE."""

import math

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_shape,
    required_input,
)
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import int32_parameter, require_movable

_MAX_RANK = 5  # TFLM's limit


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    data, output = required_input(op, 0), only_output(op)
    require_movable([data], [output], ACTIVATION_TYPES, _MAX_RANK)
    rank = len(data.shape)
    require(rank, "with a scalar input")
    order = int32_parameter(op, 1, "permutation", [rank])
    require(sorted(order) == list(range(rank)), f"with {order} for a permutation")
    require_shape(output, "output", [data.shape[axis] for axis in order])
    steps = [math.prod(data.shape[axis + 1 :]) for axis in order]
    args = {"input": data, "output": output, "steps": steps}
    return Call("transpose.h", "Transpose", (data.dtype,), args)


OPERATORS = {"TRANSPOSE": prepare}
