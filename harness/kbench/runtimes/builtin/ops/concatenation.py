"""CONCATENATION."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import only_output, require, require_input_count, required_input
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import require_movable, require_parts, resolve_axis
from kbench.runtimes.builtin.quantization import zero_point

_MAX_INPUTS = 10  # TFLM's limit


def _units(tensor: Tensor) -> tuple[float, int]:
    scale = tensor.quantization.scales[0] if tensor.quantization else 0
    return scale, zero_point(tensor)


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, *range(1, _MAX_INPUTS + 1))
    inputs = tuple(required_input(op, position) for position in range(len(op.inputs)))
    output = only_output(op)
    require_movable(inputs, [output], (*ACTIVATION_TYPES, "int32", "int64", "bool"))
    require(not op.options.get("fused_activation_function"), "with a fused activation")
    if output.dtype == "int8":
        same = all(_units(tensor) == _units(output) for tensor in inputs)
        require(same, "with inputs quantised unlike its output")
    if output.dtype == "int16":
        require(not any(map(zero_point, (*inputs, output))), "with an int16 zero point")
    axis = resolve_axis(op.options.get("axis", 0), len(output.shape))
    require_parts(output, inputs, "input", axis)
    args = {"inputs": inputs, "input_count": len(inputs), "output": output, "axis": axis}
    return Call("concatenation.h", "Concatenation", (output.dtype,), args)


OPERATORS = {"CONCATENATION": prepare}
