"""FILL, ZEROS_LIKE and BROADCAST_TO, which repeat values."""

import math

from kbench.model.graph import Model, Operator, format_shape
from kbench.runtimes.builtin.call import C_TYPES, Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_shape,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.ops._movement import moved, require_movable

_RANK = 5  # TFLM's limit for BROADCAST_TO, and kGrowingRank


def _require_stored_shape(op: Operator, position: int, *dtypes: str) -> None:
    shape = required_input(op, position)
    require(shape.data is not None, "with a shape unknown until run time")
    require_type(shape, "shape", *dtypes)
    require_shape(only_output(op), "output", shape.values().ravel().tolist())


def fill(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    value, output = required_input(op, 1), only_output(op)
    require_movable([value], [output], ("int8", "int32", "float32"))
    require_shape(value, "a value", ())
    _require_stored_shape(op, 0, "int8", "int16", "int32", "int64")
    return Call("fill.h", "Fill", (value.dtype,), {"input": value, "output": output})


def zeros_like(op: Operator, _model: Model) -> Call:
    """As in TFLM, an int8 output is 0 whatever its zero point."""
    data, output = moved(op, 1, ("int8", "int32", "int64", "float32"))
    require_shape(output, "output", data.shape)
    args = {"input": data, "output": output}
    return Call("fill.h", "ZerosLike", (data.dtype,), args, struct="FillArgs")


def broadcast_to(op: Operator, _model: Model) -> Call:
    data, output = moved(op, 2, tuple(C_TYPES), _RANK)
    _require_stored_shape(op, 1, "int32", "int64")
    before, after = ((1,) * (_RANK - len(t.shape)) + t.shape for t in (data, output))
    grown = [axis for axis in range(_RANK) if before[axis] != after[axis]]
    require(
        len(data.shape) <= len(output.shape) and all(before[axis] == 1 for axis in grown),
        f"from {format_shape(data.shape)} to {format_shape(output.shape)}",
    )
    axes = [
        {
            "from": before[axis],
            "to": after[axis],
            "from_step": math.prod(before[axis + 1 :]),
            "to_step": math.prod(after[axis + 1 :]),
        }
        for axis in range(_RANK)
    ]
    last = max(grown, default=-1) if output.size else -1
    args = {"input": data, "output": output, "axes": axes, "last": last}
    return Call("fill.h", "BroadcastTo", (data.dtype,), args)


OPERATORS = {"FILL": fill, "ZEROS_LIKE": zeros_like, "BROADCAST_TO": broadcast_to}
