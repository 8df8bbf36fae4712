"""SOFTMAX."""

import math

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_shape, require_type
from kbench.runtimes.builtin.ops._curves import (
    EXP_TABLE_SPAN,
    exp_table,
    fixed_point_input,
    reciprocal_table,
)
from kbench.runtimes.builtin.ops._elementwise import require_symmetric_int16, single, unary_tensors
from kbench.runtimes.builtin.quantization import factor, scale, zero_point

_OUTPUT_TYPES = {"float32": ("float32",), "int8": ("int8", "int16"), "int16": ("int16",)}
# For each type pair: the output's steps per unit, their relative tolerance, and its zero point.
_OUTPUT_UNITS = {
    ("int8", "int8"): (2**8, 0.0, -(2**7)),
    ("int8", "int16"): (2**16, 1e-3, -(2**15)),
    ("int16", "int16"): (2**15, 1e-3, 0),
}
_INT8_INTEGER_BITS = 5
_LONGEST_INT16_ROW = 2**16  # a longer one could overflow its 32-bit sum


def prepare(op: Operator, _model: Model) -> Call:
    data, output = unary_tensors(op)
    require_type(data, "input", *_OUTPUT_TYPES)
    require_type(output, f"output for {data.dtype} input", *_OUTPUT_TYPES[data.dtype])
    require_shape(output, "output", data.shape)
    require(data.shape and data.shape[-1], "with no elements along the last axis")
    beta = single(op.options.get("beta", 0.0))
    require(math.isfinite(beta), f"with a beta of {beta}")
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call("softmax.h", "Softmax", (data.dtype,), args | {"beta": beta})
    require(beta > 0, f"with a beta of {beta}")
    _require_output_units(data, output)
    if data.dtype == "int8":
        scaling, radius = fixed_point_input(scale(data) * beta, _INT8_INTEGER_BITS)
        args |= {"factor": scaling, "radius": radius}
        return Call("softmax.h", "FixedPointSoftmax", (data.dtype, output.dtype), args)
    require_symmetric_int16(data)
    require(data.shape[-1] <= _LONGEST_INT16_ROW, f"with rows longer than {_LONGEST_INT16_ROW}")
    args |= {
        "factor": factor(scale(data) * beta / (EXP_TABLE_SPAN / (2**16 - 1))),
        "exp_table": exp_table(),
        "reciprocal_table": reciprocal_table(),
    }
    return Call("softmax.h", "TableSoftmax", (data.dtype,), args)


def _require_output_units(data: Tensor, output: Tensor) -> None:
    steps, tolerance, zero = _OUTPUT_UNITS[data.dtype, output.dtype]
    require(
        abs(scale(output) * steps - 1) <= tolerance, f"with an output scale other than 1/{steps}"
    )
    require(zero_point(output) == zero, f"with an output zero point other than {zero}")


OPERATORS = {"SOFTMAX": prepare}
