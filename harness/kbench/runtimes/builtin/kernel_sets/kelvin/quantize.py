"""QUANTIZE, DEQUANTIZE, and RELU and RELU6, which requantise within bounds."""

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import Arguments, Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets.kelvin._blocks import each_element, finish, limits_of

_MANTISSA_BITS = 23
# Of a scale, as stored. Beyond them, a step or 2^18 of them would be no normal float.
_EXPONENTS = range(2, 237)


def _as_signed(tensor: Tensor, zero_point: int) -> int:
    """The kernels take uint8 as int8."""
    return zero_point - 128 * (tensor.dtype == "uint8")


def _requantizing(
    given: Arguments, factor: Arguments | None, zero_points: tuple[int, int], bounds: Arguments
) -> Call:
    data, output = given["input"], given["output"]
    args = each_element(given) | {
        "input_zero_point": _as_signed(data, zero_points[0]),
        "finish": finish(factor, _as_signed(output, zero_points[1]), bounds),
    }
    return Call("kelvin/requantize.h", "KelvinRequantize", (data.dtype, output.dtype), args)


def _affine(kernel: str, reference: Call, stored: Tensor) -> Call:
    given = reference.args
    exponent, fraction = divmod(int(np.float32(given["scale"]).view(np.uint32)), 2**_MANTISSA_BITS)
    require(exponent in _EXPONENTS, f"a float32 scale of {given['scale']:g} has no Kelvin kernel")
    mantissa = fraction + 2**_MANTISSA_BITS
    args = each_element(given) | {
        "zero_point": _as_signed(stored, given["zero_point"]),
        "mantissa": mantissa,
        "exponent": exponent,
        "reciprocal": 2**54 // mantissa,
    }
    return Call("kelvin/floats.h", kernel, reference.types, args, struct="KelvinAffineArgs")


def quantize(_op: Operator, reference: Call) -> Call:
    given = reference.args
    data, output = given["input"], given["output"]
    if data.dtype == "float32":
        return _affine("KelvinQuantize", reference, output)
    bounds = limits_of(output.dtype.removeprefix("u"))
    if reference.kernel == "FlipSign":
        middles = 128 * (data.dtype == "uint8"), 128 * (output.dtype == "uint8")
        return _requantizing(given, None, middles, bounds)
    zero_points = -given["input_offset"], given["output_offset"]
    return _requantizing(given, given["factor"], zero_points, bounds)


def dequantize(_op: Operator, reference: Call) -> Call:
    given = reference.args
    return _affine("KelvinDequantize", reference, given["input"])


def relu(op: Operator, reference: Call) -> Call:
    given = reference.args
    require(reference.types != ("float32",), "float32 has no Kelvin kernel")
    if op.type == "RELU6":
        return _requantizing(given, None, (0, 0), {"min": given["zero"], "max": given["six"]})
    bounds = limits_of(given["output"].dtype) | {"min": given["output_offset"]}
    zero_points = -given["input_offset"], given["output_offset"]
    return _requantizing(given, given["factor"], zero_points, bounds)


OPERATORS = {"QUANTIZE": quantize, "DEQUANTIZE": dequantize, "RELU": relu, "RELU6": relu}
