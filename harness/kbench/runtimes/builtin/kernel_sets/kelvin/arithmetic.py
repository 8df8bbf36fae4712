"""ADD, SUB, MUL, LEAKY_RELU, and QUANTIZE from one integer type to another."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._moves import Move, loops_of, strides_of, width_of
from kbench.runtimes.builtin.kernel_sets.kelvin._moves import planned

Arguments = Mapping[str, Any]

_HEADER = "kelvin/arithmetic.h"
_HALF = 2**30  # as a multiplier
_NO_MULTIPLIER = -1
_MOST_LIFT_BITS = 14  # a lift is an int16


def _quantised(reference: Call) -> Arguments:
    [dtype] = reference.types
    require(dtype in ("int8", "int16"), f"{dtype} has no Kelvin kernel")
    return reference.args


def _scaling(left: int, multiplier: int, right: int) -> dict[str, int]:
    return {"boost": 2**left, "multiplier": multiplier, "right": right}


def _term(data: Tensor, offset: int, factor: Arguments, headroom: int = 0) -> dict[str, object]:
    multiplier, shift = factor["multiplier"], factor["shift"]
    left, right = headroom + max(shift, 0), max(-shift, 0)
    limits = np.iinfo(data.dtype)
    may_wrap = max(-limits.min - offset, limits.max + offset) << left >= 2**31
    if multiplier == _HALF and left and not right and not may_wrap:
        multiplier, left = _NO_MULTIPLIER, left - 1
    lift = 0 if data.dtype == "int16" and offset else min(left, _MOST_LIFT_BITS)
    scaling = _scaling(left - lift, multiplier, right)
    return {"zero_point": -offset, "lift": 2**lift, "scaling": scaling}


def _finish(factor: Arguments, zero_point: int, bounds: Arguments) -> dict[str, object]:
    shift = factor["shift"]
    return {
        "scaling": _scaling(max(shift, 0), factor["multiplier"], max(-shift, 0)),
        "zero_point": zero_point,
        "min": bounds["min"],
        "max": bounds["max"],
    }


def _operands(given: Arguments) -> dict[str, object]:
    output, axes = given["output"], given["axes"][::-1]
    width, counts = width_of(output), [axis["count"] for axis in axes]
    inputs = {side: given[side] for side in ("left", "right")}
    moves: list[Move] = []
    for side in ("left", "right"):
        if given[side].size != output.size:
            steps = [axis[f"{side}_stride"] * width for axis in axes]
            loops = loops_of(counts, steps, strides_of(counts, width))
            inputs[side] = None if moves else output
            moves.append(Move(given[side], inputs[side] or Scratch(output.nbytes), width, loops))
    return inputs | {"output": output, "count": output.size, "spread": planned(moves)}


def add_or_subtract(op: Operator, reference: Call) -> Call:
    given = _quantised(reference)
    operands, offsets = given["operands"], given["offsets"]
    args = {
        "operands": _operands(operands),
        **{
            side: _term(operands[side], offsets[side], given[f"{side}_factor"], given["headroom"])
            for side in ("left", "right")
        },
        "subtracts": op.type == "SUB",
        "finish": _finish(given["output_factor"], offsets["output"], given["bounds"]),
    }
    return Call(_HEADER, "KelvinSum", reference.types, args)


def multiply(_op: Operator, reference: Call) -> Call:
    given = _quantised(reference)
    args = {
        "operands": _operands(given["operands"]),
        "left_zero_point": -given["offsets"]["left"],
        "right_zero_point": -given["offsets"]["right"],
        "finish": _finish(given["factor"], given["offsets"]["output"], given["bounds"]),
    }
    return Call(_HEADER, "KelvinMul", reference.types, args)


def leaky_relu(_op: Operator, reference: Call) -> Call:
    given = _quantised(reference)
    data = given["input"]
    args = {
        "input": data,
        "output": given["output"],
        "count": data.size,
        "above": _term(data, given["input_offset"], given["factor"]),
        "below": _term(data, given["input_offset"], given["leak_factor"]),
        "subtracts": given["leak_sign"] < 0,
        "output_zero_point": given["output_offset"],
    }
    return Call(_HEADER, "KelvinLeakyRelu", reference.types, args)


def requantize(_op: Operator, reference: Call) -> Call:
    given: Arguments = reference.args
    data, output = given["input"], given["output"]
    for tensor in (data, output):
        require(tensor.dtype.startswith("int"), f"{tensor.dtype} has no Kelvin kernel")
    limits = np.iinfo(output.dtype)
    bounds = {"min": limits.min, "max": limits.max}
    args = {
        "input": data,
        "output": output,
        "count": data.size,
        "input_zero_point": -given["input_offset"],
        "finish": _finish(given["factor"], given["output_offset"], bounds),
    }
    return Call("kelvin/requantize.h", "KelvinRequantize", reference.types, args)


OPERATORS = {
    "ADD": add_or_subtract,
    "SUB": add_or_subtract,
    "MUL": multiply,
    "LEAKY_RELU": leaky_relu,
    "QUANTIZE": requantize,
}
