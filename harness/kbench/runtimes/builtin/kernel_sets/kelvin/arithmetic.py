"""The element-wise operators of two tensors, and LEAKY_RELU."""

from dataclasses import replace

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import Arguments, Call, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._moves import Move, loops_of, strides_of, width_of
from kbench.runtimes.builtin.kernel_sets.kelvin._blocks import (
    NO_MULTIPLIER,
    each_element,
    finish,
    scaling,
)
from kbench.runtimes.builtin.kernel_sets.kelvin._moves import planned

_HEADER = "kelvin/arithmetic.h"
_HALF = 2**30  # as a multiplier
_MOST_LIFT_BITS = 14  # a lift is an int16


def _quantised(reference: Call) -> Arguments:
    [dtype] = reference.types
    require(dtype in ("int8", "int16"), f"{dtype} has no Kelvin kernel")
    return reference.args


def _term(data: Tensor, offset: int, factor: Arguments, headroom: int = 0) -> dict[str, object]:
    multiplier, shift = factor["multiplier"], factor["shift"]
    left, right = headroom + max(shift, 0), max(-shift, 0)
    limits = np.iinfo(data.dtype)
    may_wrap = max(-limits.min - offset, limits.max + offset) << left >= 2**31
    if multiplier == _HALF and left and not right and not may_wrap:
        multiplier, left = NO_MULTIPLIER, left - 1
    lift = 0 if data.dtype == "int16" and offset else min(left, _MOST_LIFT_BITS)
    rest = {"boost": 2 ** (left - lift), "multiplier": multiplier, "right": right}
    return {"zero_point": -offset, "lift": 2**lift, "scaling": rest}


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
        "subtracts": op.type != "ADD",
        "squares": op.type == "SQUARED_DIFFERENCE",
        "finish": finish(given["output_factor"], offsets["output"], given["bounds"]),
    }
    return Call(_HEADER, "KelvinSum", reference.types, args)


def multiply(_op: Operator, reference: Call) -> Call:
    given = _quantised(reference)
    args = {
        "operands": _operands(given["operands"]),
        "left_zero_point": -given["offsets"]["left"],
        "right_zero_point": -given["offsets"]["right"],
        "finish": finish(given["factor"], given["offsets"]["output"], given["bounds"]),
    }
    return Call(_HEADER, "KelvinMul", reference.types, args)


def leaky_relu(_op: Operator, reference: Call) -> Call:
    given = _quantised(reference)
    data = given["input"]
    args = {
        **each_element(given),
        "above": _term(data, given["input_offset"], given["factor"]),
        "below": _term(data, given["input_offset"], given["leak_factor"]),
        "subtracts": given["leak_sign"] < 0,
        "output_zero_point": given["output_offset"],
    }
    return Call(_HEADER, "KelvinLeakyRelu", reference.types, args)


def extreme(op: Operator, reference: Call) -> Call:
    [dtype] = reference.types
    require(dtype in ("int8", "int16", "int32"), f"{dtype} has no Kelvin kernel")
    given = reference.args
    args = {"operands": _operands(given["operands"]), "is_maximum": op.type == "MAXIMUM"}
    return Call(_HEADER, "KelvinExtreme", reference.types, args)


def prelu(_op: Operator, reference: Call) -> Call:
    given = _quantised(reference)
    operands, offsets = given["operands"], given["offsets"]
    if reference.types == ("int16",):
        slopes = operands["right"]
        require(slopes.data is not None, "slopes that are not constant cannot be widened")
        wide = replace(slopes, dtype="int16", data=slopes.values().astype("<i2").tobytes())
        operands = operands | {"right": wide}
    args = {
        "operands": _operands(operands),
        "input_zero_point": -offsets["left"],
        "slope_zero_point": -offsets["right"],
        "above": scaling(given["factor"]),
        "below": scaling(given["leak_factor"]),
        "output_zero_point": offsets["output"],
    }
    return Call(_HEADER, "KelvinPrelu", reference.types, args)


OPERATORS = {
    "ADD": add_or_subtract,
    "SUB": add_or_subtract,
    "MUL": multiply,
    "LEAKY_RELU": leaky_relu,
    "SQUARED_DIFFERENCE": add_or_subtract,
    "MAXIMUM": extreme,
    "MINIMUM": extreme,
    "PRELU": prelu,
}
