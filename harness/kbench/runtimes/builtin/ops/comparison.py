"""The six comparisons, with broadcasting."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._broadcast import binary_tensors, operands, shrinking
from kbench.runtimes.builtin.ops._elementwise import kernel_name
from kbench.runtimes.builtin.quantization import scale, stored_zero_point

_ORDERED = ("int8", "int32", "int64", "float32")
# TFLM lets int16 into GREATER, but then compares with factors that it never set.
_TYPES = {
    **dict.fromkeys(("EQUAL", "NOT_EQUAL"), (*_ORDERED, "bool")),
    **dict.fromkeys(("LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"), _ORDERED),
}


def _units(tensor: Tensor) -> dict[str, object]:
    if tensor.dtype != "int8":
        return {}
    require(scale(tensor) < 1, "with a scale of 1 or more")  # TFLM aborts
    return {"offset": -stored_zero_point(tensor), "factor": shrinking(scale(tensor))}


def prepare(op: Operator, _model: Model) -> Call:
    left, right, output = binary_tensors(op, _TYPES[op.type], "bool")
    args = {"operands": operands(left, right, output), "left": _units(left), "right": _units(right)}
    return Call("comparison.h", kernel_name(op), (left.dtype,), args, struct="ComparisonArgs")


OPERATORS = dict.fromkeys(_TYPES, prepare)
