"""Tables and input scaling for the operators that are built on the exponential."""

from collections.abc import Callable
from functools import cache

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.quantization import factor

SIGMOID_STEPS_PER_UNIT = 24
EXP_TABLE_SPAN = 10.0
_SEGMENTS = 512


def fixed_point_input(step: float, integer_bits: int) -> tuple[dict[str, int], int]:
    """The factor from input steps to a 32-bit fixed-point number, and how many steps fit in it."""
    one = 2 ** (31 - integer_bits)
    require(step * one > 1, "with an input scale that is too small")
    if step * one >= 2**30:
        return factor(1.0), 0
    scaling = factor(step * one)
    return scaling, (2**31 - one) >> scaling["shift"]


@cache
def sigmoid_table() -> Array:
    """1 / (1 + e^-x) from x = 0 upwards, in units of 2^-16."""
    curve = 2**16 / (1 + np.exp(-np.arange(513) / (2 * SIGMOID_STEPS_PER_UNIT)))
    knots, middles = curve[::2], curve[1::2]
    # Moving a knot by half of its chord's sag halves the worst error of interpolation.
    sag = middles - (knots[:-1] + knots[1:]) / 2
    table: Array = np.round(knots[:-1] + sag / 2).astype(np.uint16)
    table[-1] = 2**16 - 1  # meets the value at which the kernels saturate
    return table


@cache
def exp_table() -> Array:
    """e^x for x from -EXP_TABLE_SPAN to 0."""
    return _q15_table(lambda x: np.exp(x.astype(np.float64)), -EXP_TABLE_SPAN, 0.0)


@cache
def reciprocal_table() -> Array:
    """1 / (1 + x) for x from 0 to 1."""
    return _q15_table(lambda x: 1 / (1 + x), 0.0, 1.0)


def _q15_table(function: Callable[[Array], Array], start: float, stop: float) -> Array:
    """Knots for linear interpolation. Float32 and every rounding here decide the last bit."""
    points = np.linspace(start, stop, 2 * _SEGMENTS + 1, dtype=np.float32)
    curve = function(points).astype(np.float32) * 2**15
    knots, middles = _round_away(curve[::2]), _round_away(curve[1::2])
    sag = middles - _round_away((knots[:-1] + curve[2::2]) / 2)
    knots[:-1] += _round_away(sag / 2)
    table: Array = np.minimum(knots, 2**15 - 1).astype(np.int16)
    return table


def _round_away(values: Array) -> Array:
    rounded: Array = np.trunc(values.astype(np.float64) + np.copysign(0.5, values))
    return rounded.astype(np.float32)
