"""PACK and UNPACK."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import only_output, require, require_input_count, required_input
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import require_movable, require_size, resolve_axis


def _call(kernel: str, op: Operator, whole: Tensor, parts: tuple[Tensor, ...], key: str) -> Call:
    axis = resolve_axis(op.options.get("axis", 0), len(whole.shape))
    count = whole.shape[axis]
    require(len(parts) == count, f"with {len(parts)} parts where {count} are due")
    require(op.options.get(key) == count, f"with a {key} that is not {count}")
    for part in parts:
        require_size(part, "a part", whole.shape[:axis] + whole.shape[axis + 1 :])
    args = {"whole": whole, "parts": parts, "axis": axis}
    return Call("stack.h", kernel, (whole.dtype,), args, struct="StackArgs")


def pack(op: Operator, _model: Model) -> Call:
    require(op.inputs, "with 0 inputs")
    parts = tuple(required_input(op, position) for position in range(len(op.inputs)))
    require_movable(parts, [only_output(op)], (*ACTIVATION_TYPES, "int32", "int64"))
    return _call("Pack", op, only_output(op), parts, "values_count")


def unpack(op: Operator, _model: Model) -> Call:
    require_input_count(op, 1)
    require_movable([required_input(op, 0)], op.outputs, (*ACTIVATION_TYPES, "int32"))
    return _call("Unpack", op, required_input(op, 0), op.outputs, "num")


OPERATORS = {"PACK": pack, "UNPACK": unpack}
