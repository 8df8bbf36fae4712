"""QUANTIZE from floats and DEQUANTIZE to them, in integers, and so on any core."""

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call, Packed
from kbench.runtimes.builtin.checks import require
from kbench.target.spec import Target

_HEADER = "rvv/float_ends.h"
_DOUBLING = 2**23  # in a float's bits
# From a quarter of a step to 2^16 steps, the kernel needs floats that are normal and finite.
_LEAST_SCALE, _MOST_SCALE = 2.0**-124, 2.0**111


def serves(op: Operator, _target: Target) -> bool:
    return any(tensor and tensor.dtype == "float32" for tensor in (*op.inputs, *op.outputs))


def quantize(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    scale = given["scale"]
    require(_LEAST_SCALE <= scale <= _MOST_SCALE, f"a scale of {scale:g} has no vector kernel")
    bits = int(np.float32(scale).view(np.uint32))
    args = {
        "input": given["input"],
        "output": given["output"],
        "scale_bits": bits,
        "reciprocal": 2**53 // (bits % _DOUBLING + _DOUBLING),
        "zero_point": given["zero_point"],
    }
    return Call(_HEADER, "FloatQuantize", reference.types, args)


def dequantize(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    data = given["input"]
    require(data.dtype != "int16", "float32 from int16 has no fast kernel without the F extension")
    steps = np.arange(256, dtype=np.uint8).view(data.dtype).astype(np.int64) - given["zero_point"]
    with np.errstate(over="ignore"):
        table = (steps * given["scale"]).astype(np.float32)
    args = {"input": data, "output": given["output"], "table": Packed(table)}
    return Call(_HEADER, "TableDequantize", ("uint8",), args)


OPERATORS = {"QUANTIZE": quantize, "DEQUANTIZE": dequantize}
