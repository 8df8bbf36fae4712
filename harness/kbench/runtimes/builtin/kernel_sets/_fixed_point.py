"""The arithmetic of quantized.h and kernels/exponential.h, on Python's integers."""

import math
from collections.abc import Mapping

from kbench.runtimes.builtin.quantization import round_away

MOST = 2**31 - 1


def fixed(real: float, fraction_bits: int = 31) -> int:
    return round_away(real * 2**fraction_bits)


def wrapped(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def saturated(value: int, bits: int) -> int:
    return max(min(value, (1 << bits - 1) - 1), -1 << bits - 1)


def times(a: int, b: int, fraction_bits: int = 31) -> int:
    return (a * b + (1 << fraction_bits - 1)) >> fraction_bits


def shift_right(value: int, bits: int) -> int:
    return round_away(value / 2**bits)


def shift_left(value: int, bits: int) -> int:
    return saturated(value << bits, 32)


def rescale(value: int, factor: Mapping[str, int]) -> int:
    widened = wrapped(value << max(factor["shift"], 0))
    return shift_right(times(widened, factor["multiplier"]), max(-factor["shift"], 0))


def exp_of_negative(x: int, fraction_bits: int) -> int:
    if x == 0:
        return MOST
    quarter_bit = fraction_bits - 2
    quarters = ~x >> quarter_bit
    d = ((x + (quarters << quarter_bit)) << 31 - fraction_bits) + fixed(1 / 8)
    square = times(d, d)
    tail = times(times(square, d) + shift_right(times(square, square), 2), fixed(1 / 3))
    at_centre = fixed(math.exp(-1 / 8))
    result = at_centre + times(at_centre, d + shift_right(square + tail, 1))
    for bit in range(31 - quarter_bit):
        if quarters >> bit & 1:
            result = times(result, fixed(math.exp(-(2**bit) / 4)))
    return result


def two_over_one_plus(x: int) -> int:
    divisor = (x >> 1) + fixed(0.5)
    guess = fixed(48 / 17, 29) + times(divisor, fixed(-32 / 17, 29))
    for _ in range(3):
        guess += shift_left(times(guess, fixed(1, 29) - times(divisor, guess)), 2)
    return guess
