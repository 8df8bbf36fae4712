"""How a layer's sums become its output. firmware/builtin/kernels/rvv/finish.h defines the terms."""

from dataclasses import dataclass

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Arguments

_SHIFTS_LEFT, _ROUNDS_AWAY, _ROUNDS_ONCE, _CLAMPS = 1, 2, 4, 8  # RescaleStep
_INT16_REACH = 2**15


def padded(values: Array, multiple: int, axis: int = 0) -> Array:
    widths = [(0, 0)] * values.ndim
    widths[axis] = (0, -values.shape[axis] % multiple)
    return np.pad(values, widths)


def longest_sums(rows: Array) -> Array:
    """For each row of weights, the most that its products with int16 can add up to."""
    reach: Array = np.abs(rows.astype(np.int64)).sum(axis=1) * _INT16_REACH
    return reach


@dataclass(frozen=True)
class Scaling:
    """The arrays have an entry for each output channel."""

    sum_type: str
    finish: dict[str, int]
    biases: Array
    multipliers: Array
    shifts: Array

    def table(self, channels: Array, lanes: int, offsets: Array | int = 0) -> Array:
        """The words of `Scaling` for those channels, with `offsets` added to their biases."""
        biases: Array = self.biases[channels] + offsets
        rows = [biases.astype("<i4"), self.multipliers[channels].astype("<i4")]
        if self.sum_type == "int64":
            rows.append((biases >> 32).astype("<i4"))
        rows.append(self.shifts[channels].astype("<u2"))
        return np.hstack(
            [padded(row, lanes).reshape(-1, lanes).view("<i4") for row in rows]
        ).ravel()


def scaling(layer: Arguments, sum_type: str, rows: Array) -> Scaling:
    """The cheapest way that is exact for any input. `rows` has each output channel's weights."""
    count, bounds, offset = len(rows), layer["bounds"], layer["output_offset"]
    biases = (layer["bias"].values().ravel() if layer["bias"] else np.zeros(count)).astype(np.int64)
    multipliers, shifts = (
        np.resize(layer[key], count).astype(np.int64) for key in ("multipliers", "shifts")
    )

    def finish(steps: int) -> dict[str, int]:
        limits = np.iinfo(layer["output"].dtype)
        steps |= _CLAMPS * ((bounds["min"], bounds["max"]) != (limits.min, limits.max))
        return {"steps": steps, "offset": offset, "min": bounds["min"], "max": bounds["max"]}

    if sum_type == "int32":
        left, right = np.maximum(shifts, 0), np.maximum(-shifts, 0)
        steps = _SHIFTS_LEFT * bool(left.any()) | _ROUNDS_AWAY * (bounds["min"] < offset)
        return Scaling("int32", finish(steps), biases, multipliers, right | left << 8)

    tops, bits = np.minimum((multipliers + 0x8000) >> 16, 0x7FFF), 15 - shifts
    fits = np.abs(biases.astype(float)) + longest_sums(rows) < 2**31
    # The high half of a product drops 16 bits, and the shift must be left one to round by.
    if (fits & ((bits > 16) | (tops == 0))).all():
        right = np.maximum(bits - 16, 0)
        return Scaling("int32", finish(_ROUNDS_ONCE), biases, tops << 16, right)
    return Scaling("int64", finish(0), biases * tops + (1 << (bits - 1)), tops, bits)
