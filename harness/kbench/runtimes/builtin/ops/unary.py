"""CAST, and the functions of one number that are not activations."""

import math
from functools import partial

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require_type
from kbench.runtimes.builtin.ops._elementwise import (
    ACTIVATION_TYPES,
    kernel_name,
    require_symmetric_int16,
    same_type_tensors,
    unary_tensors,
    zero_offsets,
)
from kbench.runtimes.builtin.quantization import factor, scale, source_scale

_OF_FLOATS = ("CEIL", "COS", "EXP", "FLOOR", "LOG", "NEG", "ROUND", "SIN", "SQRT", "SQUARE")
_CAST_TYPES = ("bool", "int8", "int16", "int32", "uint32", "float32")
_ROOT_FRACTION_BITS = 20


def prepare_plain(dtype: str, op: Operator, _model: Model) -> Call:
    data, output = same_type_tensors(op, dtype)
    args = {"input": data, "output": output}
    return Call("unary.h", kernel_name(op), (dtype,), args, struct="UnaryArgs")


def prepare_cast(op: Operator, _model: Model) -> Call:
    data, output = unary_tensors(op)
    require_type(data, "input", *_CAST_TYPES)
    require_type(output, "output", *_CAST_TYPES)
    args = {"input": data, "output": output}
    return Call("cast.h", "Cast", (data.dtype, output.dtype), args, struct="UnaryArgs")


def _quantized(op: Operator, data: Tensor, output: Tensor, real: float) -> Call:
    require_symmetric_int16(data, output)
    args = {"input": data, "output": output, **zero_offsets(data, output)}
    args |= {"factor": factor(real), "rescales": real != 1}
    return Call("unary.h", f"Quantized{kernel_name(op)}", (data.dtype,), args, "QuantizedUnaryArgs")


def prepare_abs(op: Operator, model: Model) -> Call:
    data, output = same_type_tensors(op, *ACTIVATION_TYPES)
    if data.dtype == "float32" or (data.dtype == "int16" and not data.quantization):
        return prepare_plain(data.dtype, op, model)
    is_alike = source_scale(data) == source_scale(output)
    return _quantized(op, data, output, 1 if is_alike else source_scale(data) / scale(output))


def prepare_rsqrt(op: Operator, model: Model) -> Call:
    data, output = same_type_tensors(op, *ACTIVATION_TYPES)
    if data.dtype == "float32":
        return prepare_plain(data.dtype, op, model)
    step = math.sqrt(scale(data)) * scale(output)
    return _quantized(op, data, output, 2**-_ROOT_FRACTION_BITS / step)


OPERATORS = {
    **dict.fromkeys(_OF_FLOATS, partial(prepare_plain, "float32")),
    "LOGICAL_NOT": partial(prepare_plain, "bool"),
    "ABS": prepare_abs,
    "CAST": prepare_cast,
    "RSQRT": prepare_rsqrt,
}
