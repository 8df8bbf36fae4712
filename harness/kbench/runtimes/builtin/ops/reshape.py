"""RESHAPE, SQUEEZE and EXPAND_DIMS: the same elements in the same order, under another shape."""

from collections.abc import Sequence

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import C_TYPES, Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_shape,
    required_input,
)
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import axis_parameter, require_movable, resolve_axis


def _operands(op: Operator, dtypes: Sequence[str]) -> tuple[Tensor, Tensor]:
    data, output = required_input(op, 0), only_output(op)
    require_movable([data], [output], dtypes)
    return data, output


def _call(kernel: str, data: Tensor, output: Tensor) -> Call:
    args = {"input": data, "output": output}
    return Call("reshape.h", kernel, (data.dtype,), args, struct="ReshapeArgs")


def prepare_reshape(op: Operator, _model: Model) -> Call:
    """TFLM ignores the shape input and the option, and goes by the output's stored shape."""
    require_input_count(op, 1, 2)
    data, output = _operands(op, tuple(C_TYPES))
    require(data.size == output.size, f"with {data.size} elements in and {output.size} out")
    return _call("Reshape", data, output)


def prepare_squeeze(op: Operator, _model: Model) -> Call:
    require_input_count(op, 1)
    data, output = _operands(op, tuple(C_TYPES))
    ones = {axis for axis, length in enumerate(data.shape) if length == 1}
    named = {resolve_axis(axis, len(data.shape)) for axis in op.options.get("squeeze_dims", ())}
    require(named <= ones, "with an axis whose length is not 1")
    kept = [length for axis, length in enumerate(data.shape) if axis not in (named or ones)]
    require_shape(output, "output", kept)
    return _call("Reshape", data, output)


def prepare_expand_dims(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    data, output = _operands(op, ACTIVATION_TYPES)
    axis = axis_parameter(op, 1, len(data.shape) + 1)
    require(len(required_input(op, 1).shape) <= 1, "with a matrix for its axis")
    require_shape(output, "output", (*data.shape[:axis], 1, *data.shape[axis:]))
    return _call("ExpandDims", data, output)


OPERATORS = {
    "RESHAPE": prepare_reshape,
    "SQUEEZE": prepare_squeeze,
    "EXPAND_DIMS": prepare_expand_dims,
}
