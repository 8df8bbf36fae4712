"""ADD, SUB, MUL, DIV and SQUARED_DIFFERENCE, with broadcasting."""

from dataclasses import replace

from kbench.model.graph import Model, Operator, Quantization, Tensor
from kbench.runtimes.builtin.call import NO_FRAME_POINTER, Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._broadcast import (
    binary_tensors,
    common_scaling,
    offsets,
    operands,
    shrinking,
)
from kbench.runtimes.builtin.ops._elementwise import (
    ACTIVATION_TYPES,
    kernel_name,
    require_symmetric_int16,
)
from kbench.runtimes.builtin.quantization import activation, factor, scale, source_scale

# Bits by which the terms are widened, so that rescaling them loses little.
_HEADROOM = {"int8": 20, "int16": 15}
_HEADROOM_TO_SQUARE = {"int8": 7, "int16": 0}
_TYPES = (*ACTIVATION_TYPES, "int32")


def _arguments(op: Operator, left: Tensor, right: Tensor, output: Tensor) -> dict[str, object]:
    args: dict[str, object] = {
        "operands": operands(left, right, output),
        "bounds": _int32_bounds(op) if output.dtype == "int32" else activation(op, output),
    }
    if output.dtype in _HEADROOM:
        args["offsets"] = offsets(left, right, output)
    return args


def _int32_bounds(op: Operator) -> dict[str, float]:
    """int32 tensors are plain integers, and TFLM's ADD ignores their fused activation."""
    output = op.outputs[0]
    plain = {"SUB": (*op.inputs, output), "MUL": ()}.get(op.type, op.inputs)
    require(not any(t and t.quantization for t in plain), "with quantised int32 tensors")
    unscaled = replace(output, quantization=Quantization((1.0,), (0,)))
    return activation(replace(op, options={}) if op.type == "ADD" else op, unscaled)


def prepare(op: Operator, _model: Model) -> Call:
    left, right, output = binary_tensors(op, _TYPES)
    args = _arguments(op, left, right, output)
    kernel, types = kernel_name(op), (output.dtype,)
    if output.dtype not in _HEADROOM:
        return Call("arithmetic.h", kernel, types, args, struct="ArithmeticArgs")
    if op.type == "MUL":
        require_symmetric_int16(left, right, output)
        args["factor"] = factor(source_scale(left) * source_scale(right) / scale(output))
        return Call("arithmetic.h", "QuantizedMul", types, args)
    headroom = _HEADROOM[output.dtype]
    common, factors = common_scaling(left, right)
    args |= {"headroom": headroom, **factors}
    args["output_factor"] = shrinking(common / (scale(output) * 2**headroom))
    return Call("arithmetic.h", f"Quantized{kernel}", types, args, struct="QuantizedSumArgs")


def prepare_div(op: Operator, _model: Model) -> Call:
    left, right, output = binary_tensors(op, ("int8", "int32", "float32"))
    args, types = _arguments(op, left, right, output), (output.dtype,)
    if output.dtype != "int8":
        return Call("division.h", "Div", types, args, struct="ArithmeticArgs")
    args["factor"] = factor(source_scale(left) / (scale(right) * scale(output)))
    return Call("division.h", "QuantizedDiv", types, args, struct="QuantizedMulArgs")


def prepare_squared_difference(op: Operator, _model: Model) -> Call:
    left, right, output = binary_tensors(op, _TYPES)
    types = (output.dtype,)
    if output.dtype not in _HEADROOM:
        plain = {"operands": operands(left, right, output)}
        return Call(
            "binary.h", "SquaredDifference", types, plain, "BinaryArgs", flags=NO_FRAME_POINTER
        )
    require_symmetric_int16(left, right, output)
    headroom = _HEADROOM_TO_SQUARE[output.dtype]
    common, factors = common_scaling(left, right)
    args = _arguments(op, left, right, output) | {"headroom": headroom, **factors}
    args["output_factor"] = factor(common**2 / (scale(output) * 4**headroom))
    return Call("binary.h", "QuantizedSquaredDifference", types, args, struct="QuantizedSumArgs")


OPERATORS = {
    **dict.fromkeys(("ADD", "SUB", "MUL"), prepare),
    "DIV": prepare_div,
    "SQUARED_DIFFERENCE": prepare_squared_difference,
}
