"""ADD, SUB and MUL, with broadcasting."""

from dataclasses import replace
from itertools import zip_longest

from kbench.model.graph import Model, Operator, Quantization, Tensor, format_shape
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import only_output, require, require_type, required_input
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES, require_symmetric_int16
from kbench.runtimes.builtin.quantization import activation, factor, scale, stored_zero_point

_MAX_AXES = 6
# Bits by which the terms of a sum are widened, so that rescaling them loses little.
_HEADROOM = {"int8": 20, "int16": 15}


def prepare(op: Operator, _model: Model) -> Call:
    require(len(op.inputs) == 2, f"with {len(op.inputs)} inputs")
    left, right, output = required_input(op, 0), required_input(op, 1), only_output(op)
    require_type(left, "input", *ACTIVATION_TYPES, "int32")
    require(right.dtype == left.dtype, f"with {left.dtype} and {right.dtype} inputs")
    require_type(output, f"output for {left.dtype} input", left.dtype)
    axes = _axes(left, right, output)
    args: dict[str, object] = {
        "operands": {
            "left": left,
            "right": right,
            "output": output,
            "rank": len(axes),
            "axes": axes,
        },
        "bounds": _int32_bounds(op) if output.dtype == "int32" else activation(op, output),
    }
    kernel, types = op.type.capitalize(), (output.dtype,)
    if output.dtype not in _HEADROOM:
        return Call("arithmetic.h", kernel, types, args, struct="ArithmeticArgs")
    args["offsets"] = {
        "left": -stored_zero_point(left),
        "right": -stored_zero_point(right),
        "output": stored_zero_point(output),
    }
    if op.type == "MUL":
        require_symmetric_int16(left, right, output)
        args["factor"] = factor(scale(left) * scale(right) / scale(output))
        return Call("arithmetic.h", "QuantizedMul", types, args)
    args |= _sum_scaling(left, right, output)
    return Call("arithmetic.h", f"Quantized{kernel}", types, args, struct="QuantizedSumArgs")


def _axes(left: Tensor, right: Tensor, output: Tensor) -> list[dict[str, int]]:
    """The loops that walk the output, innermost first. Neighbours that broadcast alike merge."""
    misfit = "with shapes {} and {} that do not broadcast to {}".format(
        *(format_shape(tensor.shape) for tensor in (left, right, output))
    )
    axes: list[dict[str, int]] = []
    left_size = right_size = 1
    previous = None
    for a, b, count in zip_longest(
        left.shape[::-1], right.shape[::-1], output.shape[::-1], fillvalue=1
    ):
        require(count in (a, b) and {a, b} <= {1, count}, misfit)
        if count == 1:
            continue
        if previous == (a == 1, b == 1):
            axes[-1]["count"] *= count
        else:
            axes.append(
                {
                    "count": count,
                    "left_stride": 0 if a == 1 else left_size,
                    "right_stride": 0 if b == 1 else right_size,
                }
            )
        previous = (a == 1, b == 1)
        left_size, right_size = left_size * a, right_size * b
    require(len(axes) <= _MAX_AXES, f"with more than {_MAX_AXES} dimensions")
    if not axes or not output.size:
        return [{"count": output.size, "left_stride": 1, "right_stride": 1}]
    return axes


def _int32_bounds(op: Operator) -> dict[str, float]:
    """int32 tensors are plain integers, and TFLM's ADD ignores their fused activation."""
    output = op.outputs[0]
    plain = {"ADD": op.inputs, "SUB": (*op.inputs, output), "MUL": ()}[op.type]
    require(not any(t and t.quantization for t in plain), "with quantised int32 tensors")
    unscaled = replace(output, quantization=Quantization((1.0,), (0,)))
    return activation(replace(op, options={}) if op.type == "ADD" else op, unscaled)


def _sum_scaling(left: Tensor, right: Tensor, output: Tensor) -> dict[str, object]:
    """Both terms go to a common scale, at which their sum cannot overflow."""
    headroom = _HEADROOM[output.dtype]
    common = 2 * max(scale(left), scale(right))
    reals = {
        "left_factor": scale(left) / common,
        "right_factor": scale(right) / common,
        "output_factor": common / (scale(output) * 2**headroom),
    }
    require(all(0 < real < 1 for real in reals.values()), "with scales that are too far apart")
    return {"headroom": headroom} | {key: factor(real) for key, real in reals.items()}


OPERATORS = {"ADD": prepare, "SUB": prepare, "MUL": prepare}
