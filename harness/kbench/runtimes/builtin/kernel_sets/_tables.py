"""Tables that stand in for arithmetic. Each function here mirrors the reference kernel that names
it, for one stored value."""

from collections.abc import Callable

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Arguments, Call
from kbench.runtimes.builtin.kernel_sets._fixed_point import (
    MOST,
    exp_of_negative,
    fixed,
    rescale,
    saturated,
    shift_left,
    shift_right,
    times,
    two_over_one_plus,
    wrapped,
)


def _within_radius(curve: Callable[[int], int]) -> Callable[[Arguments, int], int]:
    def function(args: Arguments, stored: int) -> int:
        x = stored + args["input_offset"]
        if abs(x) >= args["radius"]:
            return -128 if x <= -args["radius"] else 127
        return curve(rescale(x, args["factor"]))

    return function


def _logistic(x: int) -> int:
    upper = shift_left(two_over_one_plus(exp_of_negative(-abs(x), 27)), 1)
    return shift_right(MOST - upper if x < 0 else upper, 23) - 128


def _tanh(x: int) -> int:
    upper = shift_left(two_over_one_plus(exp_of_negative(-abs(x), 26)) - fixed(1, 29), 2)
    return shift_right(-upper if x < 0 else upper, 24)


def _requantize(args: Arguments, stored: int) -> int:
    return wrapped(rescale(stored + args["input_offset"], args["factor"]) + args["output_offset"])


def _leaky_relu(args: Arguments, stored: int) -> int:
    x = stored + args["input_offset"]
    if x >= 0:
        return _requantize(args, stored)
    return wrapped(args["leak_sign"] * rescale(x, args["leak_factor"]) + args["output_offset"])


def _abs(args: Arguments, stored: int) -> int:
    x = abs(stored + args["input_offset"])
    return wrapped((rescale(x, args["factor"]) if args["rescales"] else x) + args["output_offset"])


def _hard_swish(args: Arguments, stored: int) -> int:
    def product(value: int, factor: Arguments) -> int:
        return saturated(times(value, factor["multiplier"], 15), 16)

    x, to_gate = (stored + args["input_offset"]) << 7, args["gate_factor"]
    if to_gate["shift"] <= 0:
        gate = shift_right(product(x, to_gate), -to_gate["shift"])
    else:
        gate = saturated(2 * product(saturated(x << to_gate["shift"] - 1, 16), to_gate), 16)
    gated = int(((gate + 2**15) >> 1) * product(x, args["factor"]) / 2**15)
    return shift_right(gated, -args["factor"]["shift"]) + int(args["output_offset"])


# By the reference kernel. A result is yet to be saturated.
_FUNCTIONS: dict[str, Callable[[Arguments, int], int]] = {
    "FixedPointLogistic": _within_radius(_logistic),
    "FixedPointTanh": _within_radius(_tanh),
    "FlipSign": lambda args, x: x + 128 if args["input"].dtype == "int8" else x - 128,
    "QuantizedAbs": _abs,
    "QuantizedHardSwish": _hard_swish,
    "QuantizedLeakyRelu": _leaky_relu,
    "QuantizedRelu": lambda args, x: max(_requantize(args, x), args["output_offset"]),
    "QuantizedRelu6": lambda args, x: min(max(x, args["zero"]), args["six"]),
    "Requantize": _requantize,
    "TableElu": lambda args, x: int(args["table"][x]),
}


def byte_table(reference: Call) -> Array:
    """For a function from bytes to bytes: the output's bits, by the input's."""
    args = reference.args
    inputs = np.arange(256).astype(args["input"].dtype).tolist()
    results = [_FUNCTIONS[reference.kernel](args, x) for x in inputs]
    limits = np.iinfo(args["output"].dtype)
    table: Array = np.clip(results, limits.min, limits.max).astype(np.uint8)
    return table


def softmax_weights(args: Arguments) -> Array:
    """FixedPointSoftmax's Q31 exponential, by how far an input lies below its row's peak.

    The last is 0 if any gap lies beyond the radius, and then serves all of those.
    """
    gaps = range(min(args["radius"], 255) + 1)
    weights = [exp_of_negative(rescale(-gap, args["factor"]), 26) for gap in gaps]
    return np.array([*weights, 0][:256], np.int32)


def sigmoid_segments(table: Array, last_height: int) -> Array:
    """The int16 curve as words: a slope above a height. The last, where it saturates, is flat."""
    heights = table.astype(np.int32) - 0x8000
    return np.append(np.diff(heights) << 16 | heights[:-1], last_height).astype(np.int32)
