"""MIRROR_PAD and REVERSE_V2, which turn axes round."""

import math

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_shape, required_input
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import (
    int32_parameter,
    live_integers,
    moved,
    require_size,
    resolve_axis,
)

_SYMMETRIC = 1  # the schema's code for the mode that repeats the element at an edge


def mirror_pad(op: Operator, _model: Model) -> Call:
    data, output = moved(op, 2, ("int8", "float32"))
    require(len(data.shape) == len(output.shape), "with tensors of different ranks")
    require(data.size or not output.size, "with empty input")
    paddings = live_integers(op, 1, "paddings", 2 * len(data.shape))
    if (stored := required_input(op, 1)).data:
        amounts = stored.values().reshape(-1, 2)
        require(amounts.min(initial=0) >= 0, "with negative paddings")
        require_shape(output, "output", (amounts.sum(1) + data.shape).tolist())
    skipped = int(op.options.get("mode", 0) != _SYMMETRIC)
    args = {"input": data, "output": output, "paddings": paddings, "skipped": skipped}
    return Call("mirror.h", "MirrorPad", (data.dtype,), args)


def reverse(op: Operator, _model: Model) -> Call:
    data, output = moved(op, 2, (*ACTIVATION_TYPES, "uint8", "int32", "int64", "bool"))
    require_size(output, "output", data.shape)
    axes = sorted(resolve_axis(axis, len(data.shape)) for axis in int32_parameter(op, 1, "axes"))
    require(axes, "with 0 axes")
    first, end = axes[0], axes[-1] + 1
    require(axes == list(range(first, end)), "with axes that are not neighbours")
    args = {
        "input": data,
        "output": output,
        "runs": math.prod(data.shape[:first]),
        "count": math.prod(data.shape[first:end]),
        "length": math.prod(data.shape[end:]),
    }
    return Call("mirror.h", "Reverse", (data.dtype,), args)


OPERATORS = {"MIRROR_PAD": mirror_pad, "REVERSE_V2": reverse}
