"""LOGISTIC. For int8, kernels/exponential.h's arithmetic is done here for each of 256 inputs."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from kbench.model.graph import Array, Operator
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.quantization import round_away

_HEADER = "kelvin/logistic.h"
_BLOCK_BYTES = 128 * 4
_MOST = 2**31 - 1
_QUARTER_BIT = 25  # in Q27


def _fixed(real: float, fraction_bits: int = 31) -> int:
    return round_away(real * 2**fraction_bits)


def _times(a: int, b: int) -> int:
    return (a * b + 2**30) >> 31


def _shift_right(value: int, bits: int) -> int:
    return round_away(value / 2**bits)


def _shift_left(value: int, bits: int) -> int:
    return max(min(value << bits, _MOST), -_MOST - 1)


def _exp_of_negative(x: int) -> int:
    if x == 0:
        return _MOST
    quarters = ~x >> _QUARTER_BIT
    d = ((x + (quarters << _QUARTER_BIT)) << 4) + _fixed(1 / 8)
    square = _times(d, d)
    tail = _times(_times(square, d) + _shift_right(_times(square, square), 2), _fixed(1 / 3))
    at_centre = _fixed(math.exp(-1 / 8))
    result = at_centre + _times(at_centre, d + _shift_right(square + tail, 1))
    for bit in range(31 - _QUARTER_BIT):
        if quarters >> bit & 1:
            result = _times(result, _fixed(math.exp(-(2**bit) / 4)))
    return result


def _one_over_one_plus(x: int) -> int:
    divisor = (x >> 1) + _fixed(0.5)
    guess = _fixed(48 / 17, 29) + _times(divisor, _fixed(-32 / 17, 29))
    for _ in range(3):
        guess += _shift_left(_times(guess, _fixed(1, 29) - _times(divisor, guess)), 2)
    return _shift_left(guess, 1)


def _logistic(steps: int, factor: Mapping[str, int], radius: int) -> int:
    if abs(steps) >= radius:
        return -128 if steps <= -radius else 127
    x = _times(steps << factor["shift"], factor["multiplier"])
    upper = _one_over_one_plus(_exp_of_negative(-abs(x)))
    return min(_shift_right(_MOST - upper if x < 0 else upper, 23) - 128, 127)


def _segments(table: Array) -> Array:
    """The last one is flat, at the height where the output saturates."""
    heights = table.astype(np.int32) - 0x8000
    return np.append(np.diff(heights) << 16 | heights[:-1], 2 * 0x3FFF).astype(np.int32)


def logistic(_op: Operator, reference: Call) -> Call:
    given: Mapping[str, Any] = reference.args
    data = given["input"]
    require(data.dtype != "float32", "float32 has no Kelvin kernel")
    args = {"input": data, "output": given["output"], "count": data.size}
    if data.dtype == "int8":
        inputs = np.arange(256).astype(np.int8).tolist()
        table = [
            _logistic(x + given["input_offset"], given["factor"], given["radius"]) for x in inputs
        ]
        args["table"] = np.array(table).astype(np.uint8)
        return Call(_HEADER, "KelvinLookUp", reference.types, args)
    args |= {
        "multiplier": given["multiplier"],
        "shift": given["shift"],
        "segments": _segments(given["table"]),
        "scratch": Scratch(_BLOCK_BYTES),
    }
    return Call(_HEADER, "KelvinLogistic", reference.types, args)


OPERATORS = {"LOGISTIC": logistic}
