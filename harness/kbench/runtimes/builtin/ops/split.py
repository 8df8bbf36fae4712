"""SPLIT and SPLIT_V."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_input_count, required_input
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import axis_parameter, require_movable, require_parts


def _prepare(op: Operator, data_position: int, axis_position: int) -> Call:
    data = required_input(op, data_position)
    require(op.outputs, "with 0 outputs")
    require_movable([data], op.outputs, (*ACTIVATION_TYPES, "int32"))
    axis = axis_parameter(op, axis_position, len(data.shape))
    require_parts(data, op.outputs, "output", axis)
    args = {"input": data, "outputs": op.outputs, "output_count": len(op.outputs), "axis": axis}
    return Call("split.h", "Split", (data.dtype,), args)


def prepare_split(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    require(len({output.shape for output in op.outputs}) <= 1, "with outputs of unequal shapes")
    return _prepare(op, data_position=1, axis_position=0)


def prepare_split_v(op: Operator, _model: Model) -> Call:
    """TFLM ignores the sizes input, and goes by the outputs' stored shapes."""
    require_input_count(op, 3)
    return _prepare(op, data_position=0, axis_position=2)


OPERATORS = {"SPLIT": prepare_split, "SPLIT_V": prepare_split_v}
