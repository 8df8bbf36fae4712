"""The tables by which firmware/builtin/kernels/kelvin/rescale.h turns sums into outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Arguments
from kbench.runtimes.builtin.checks import require

_QUAD_ORDER = np.arange(32).reshape(8, 4).T[[0, 2, 1, 3]].ravel()


class Method(IntEnum):
    """The C++ enum `RescaleMethod`."""

    SHORT = 0
    ANY_32 = 1
    ANY_64 = 2


@dataclass(frozen=True)
class Rescaling:
    method: Method
    words: Sequence[Array]  # each has a value for every channel
    last_shifts: Array  # made while narrowing
    args: dict[str, object]  # the C++ struct `Rescaling`

    def table(self, channels: Array, biases: Array) -> Array:
        """The bytes for 32 sums, given the channel and the whole bias of each."""
        rows = [row[channels] for row in self.words]
        if self.method == Method.ANY_64:
            top, bits = rows[:2]
            addend = biases * top + (1 << bits - 1)
            rows = [addend, top, addend >> 32, *rows[1:]]
        else:
            rows = [biases, *rows]
        words = [row[_QUAD_ORDER].astype("<i4").view(np.int8) for row in rows]
        shifts = self.last_shifts[channels].reshape(16, 2).T.ravel().astype("<i2").view(np.int8)
        return np.concatenate([*words[:2], shifts, *words[2:]])


def rescaling(layer: Arguments, channels: int, sum_type: str, reach: int) -> Rescaling:
    """`layer` is the reference call's. No sum with its bias is further from 0 than `reach`."""
    multipliers, shifts = (
        np.resize(layer[name], channels).astype(np.int64) for name in ("multipliers", "shifts")
    )
    shifts = np.where(multipliers == 0, -1, shifts)
    shrinks, dtype = bool((shifts < 0).all()), layer["output"].dtype
    if sum_type == "int64":
        top = np.minimum(multipliers + 0x8000 >> 16, 0x7FFF)
        if shrinks and reach < 2**31 and not layer["output_offset"]:
            method, words = Method.SHORT, [top << 16]
        else:
            bits = 15 - shifts
            method = Method.ANY_64
            words = [top, bits, np.maximum(bits - 32, 0), np.maximum(32 - bits, 0)]
    elif shrinks and dtype == "int8":
        method, words = Method.SHORT, [multipliers]
    else:
        method, words = Method.ANY_32, [multipliers, np.maximum(shifts, 0), np.maximum(-shifts, 0)]
    low, high, limits = layer["bounds"]["min"], layer["bounds"]["max"], np.iinfo(dtype)
    is_clamped = low > limits.min or high < limits.max
    require(low or high, "an activation that allows only 0 needs no SIMD")
    args = {
        "method": int(method),
        "offset": layer["output_offset"],
        "limits": (high & 0xFFFF) << 16 | low & 0xFFFF if is_clamped else 0,
    }
    return Rescaling(method, words, -shifts * (method == Method.SHORT), args)
