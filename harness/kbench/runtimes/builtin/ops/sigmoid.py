"""LOGISTIC and TANH."""

import math

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._curves import (
    SIGMOID_STEPS_PER_UNIT,
    fixed_point_input,
    sigmoid_table,
)
from kbench.runtimes.builtin.ops._elementwise import activation_tensors, require_symmetric_int16
from kbench.runtimes.builtin.quantization import scale, stored_zero_point

_INT8_INTEGER_BITS = 4
_POSITIONS_PER_UNIT = SIGMOID_STEPS_PER_UNIT * 2**9
# TFLM takes an int16 input scale near one of these powers of two to be that power.
_SNAPPED_EXPONENTS = {"LOGISTIC": (-12,), "TANH": (-12, -11)}


def prepare(op: Operator, _model: Model) -> Call:
    data, output = activation_tensors(op)
    kernel, types = op.type.capitalize(), (data.dtype,)
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call("sigmoid.h", kernel, types, args, struct="UnaryArgs")
    if data.dtype == "int16":
        require_symmetric_int16(data, output)
        require(_is_near_power(output, -15), "with an output scale other than 1/32768")
        args |= _table_scaling(op, data) | {"table": sigmoid_table()}
        return Call("sigmoid.h", f"Table{kernel}", types, args, struct="TableSigmoidArgs")
    if op.type == "LOGISTIC":
        require(stored_zero_point(output) == -128, "with an output zero point other than -128")
    scaling, radius = fixed_point_input(scale(data), _INT8_INTEGER_BITS)
    args |= {"input_offset": -stored_zero_point(data), "factor": scaling, "radius": radius}
    return Call("sigmoid.h", f"FixedPoint{kernel}", types, args, struct="FixedPointSigmoidArgs")


def _is_near_power(tensor: Tensor, exponent: int) -> bool:
    return abs(math.log2(scale(tensor)) - exponent) < 1e-3


def _table_scaling(op: Operator, data: Tensor) -> dict[str, object]:
    """A 15-bit multiplier and a right shift, from input steps to positions in the table."""
    powers = (2.0**e for e in _SNAPPED_EXPONENTS[op.type] if _is_near_power(data, e))
    real = next(powers, scale(data)) * _POSITIONS_PER_UNIT
    require(real < 2**15, "with an input scale that is too large")
    shift = next((bits for bits in range(31) if real * 2 ** (bits + 1) > 2**15 - 1), 31)
    multiplier = int(real * 2**shift)
    require(multiplier, "with an input scale that is too small")
    return {"multiplier": multiplier, "shift": shift}


OPERATORS = {"LOGISTIC": prepare, "TANH": prepare}
