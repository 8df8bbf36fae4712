"""SignalRfft and SignalIrfft."""

import math
from collections.abc import Iterable

import numpy as np

from kbench.model.graph import Array, Model, Operator, Tensor
from kbench.model.schema import TYPE_NAMES
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._signal import operands, require_size, row_length, settings

_LONGEST = 2**20


def _radices(points: int) -> list[int]:
    """Their order decides the rounding. TFLM has no memory for any other factor, and crashes."""
    found, rest = [], points
    for radix in (4, 2, 3, 5):
        while rest % radix == 0:
            found.append(radix)
            rest //= radix
    require(rest == 1, f"with a length of {2 * points:,}, which has a prime factor above 5")
    return found


def _on_unit_circle(angles: Iterable[float], dtype: str) -> Array:
    parts = np.array([(math.cos(angle), math.sin(angle)) for angle in angles])
    if dtype != "float32":
        parts = np.floor(parts * np.iinfo(dtype).max + 0.5)
    return parts.astype(dtype)


def _checked(op: Operator) -> tuple[Tensor, Tensor, int]:
    code, length = settings(op, 2)
    dtype = TYPE_NAMES.get(code, "unknown")
    require(dtype in ("int16", "int32", "float32"), f"with {dtype} input")
    data, output = operands(op, dtype, dtype)
    require(4 <= length <= _LONGEST and length % 2 == 0, f"with a length of {length:,}")
    return data, output, length


def _call(op: Operator, data: Tensor, output: Tensor, length: int, row: int) -> Call:
    require(row_length(output) == row, f"with output rows of {output.shape[-1]:,}, not {row:,}")
    require_size(output, "an output", data.size // data.shape[-1] * row)
    is_forward, points = op.type == "SignalRfft", length // 2
    radices, half_turn = _radices(points), -math.pi if is_forward else math.pi
    nbytes = length * np.dtype(data.dtype).itemsize
    args = {
        "input": data,
        "output": output,
        "points": points,
        "radices": np.array(radices, np.int32),
        "roots": _on_unit_circle((2 * half_turn * k / points for k in range(points)), data.dtype),
        "untangling": _on_unit_circle(
            (half_turn * (k / points + 0.5) for k in range(1, points // 2 + 1)), data.dtype
        ),
        "work": Scratch(nbytes),
        "padded": Scratch(nbytes) if is_forward else None,
    }
    return Call("fft.h", op.type, (data.dtype,), args, struct="SignalFftArgs")


def forward(op: Operator, _model: Model) -> Call:
    data, output, length = _checked(op)
    require(row_length(data) <= length, "with input rows longer than its length")
    return _call(op, data, output, length, length + 2)


def inverse(op: Operator, _model: Model) -> Call:
    data, output, length = _checked(op)
    row = row_length(data)
    require(row >= length + 2 and row % 2 == 0, f"with input rows of {row:,}, not {length + 2:,}")
    return _call(op, data, output, length, length)


OPERATORS = {"SignalRfft": forward, "SignalIrfft": inverse}
