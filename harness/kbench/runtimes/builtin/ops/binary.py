"""The functions of two or three tensors that work on stored values, whatever their scales."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import NO_FRAME_POINTER, Call
from kbench.runtimes.builtin.checks import require_input_count, require_type, required_input
from kbench.runtimes.builtin.ops._broadcast import binary_tensors, loops, operands
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES, kernel_name

_ORDERED = (*ACTIVATION_TYPES, "int32", "int64")


def prepare(header: str, dtypes: Sequence[str], op: Operator, _model: Model) -> Call:
    left, right, output = binary_tensors(op, dtypes)
    args = {"operands": operands(left, right, output)}
    return Call(
        header, kernel_name(op), (output.dtype,), args, "BinaryArgs", flags=NO_FRAME_POINTER
    )


def prepare_select(op: Operator, _model: Model) -> Call:
    require_input_count(op, 3)
    condition = required_input(op, 0)
    require_type(condition, "condition", "bool")
    left, right, output = binary_tensors(replace(op, inputs=op.inputs[1:]), ACTIVATION_TYPES)
    args = loops({"condition": condition, "left": left, "right": right}, output)
    return Call("select.h", "Select", (output.dtype,), args)


OPERATORS = {
    **dict.fromkeys(("MAXIMUM", "MINIMUM"), partial(prepare, "binary.h", _ORDERED)),
    **dict.fromkeys(("LOGICAL_AND", "LOGICAL_OR"), partial(prepare, "binary.h", ("bool",))),
    **dict.fromkeys(("FLOOR_DIV", "FLOOR_MOD"), partial(prepare, "division.h", ("float32",))),
    "SELECT_V2": prepare_select,
}
