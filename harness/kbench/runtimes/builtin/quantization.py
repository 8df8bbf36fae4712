"""The arithmetic of the quantisation spec that is done once, at build time."""

import math

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import Unsupported
from kbench.runtimes.builtin.checks import require

# The real-valued bounds of each fused activation, by the schema's code.
_ACTIVATION_BOUNDS = {0: (None, None), 1: (0.0, None), 2: (-1.0, 1.0), 3: (0.0, 6.0)}


def scales(tensor: Tensor) -> tuple[float, ...]:
    """Any may be 0, which converters give to a tensor or a channel that holds only zeros."""
    found = tensor.quantization.scales if tensor.quantization else ()
    require(found, f"with an {tensor.dtype} tensor that has no scale")
    require(all(0 <= value < math.inf for value in found), "with a scale that is not positive")
    return found


def source_scale(tensor: Tensor) -> float:
    """The scale of a tensor that is only multiplied by, which may be 0."""
    return scales(tensor)[0]


def scale(tensor: Tensor) -> float:
    """A scale that can be divided by."""
    require(source_scale(tensor) > 0, "with a scale that is not positive")
    return source_scale(tensor)


def zero_point(tensor: Tensor) -> int:
    points = tensor.quantization.zero_points if tensor.quantization else ()
    value = points[0] if points else 0
    require(abs(value) < 2**16, f"with a zero point of {value}")
    return value


def stored_zero_point(tensor: Tensor) -> int:
    """The zero point, which must be a value of the tensor's type; 0 for floats."""
    if tensor.dtype == "float32":
        return 0
    value, limits = zero_point(tensor), np.iinfo(tensor.dtype)
    require(limits.min <= value <= limits.max, f"with an {tensor.dtype} zero point of {value}")
    return value


def round_away(value: float) -> int:
    """Rounds halves away from zero, as C does and Python does not."""
    whole = math.trunc(value)
    return whole + (int(math.copysign(1, value)) if abs(value - whole) >= 0.5 else 0)


def fixed_point(real: float) -> tuple[int, int]:
    """(multiplier, shift) such that real = multiplier * 2^(shift - 31)."""
    require(math.isfinite(real), "with scales that are too far apart")
    fraction, shift = math.frexp(real)
    multiplier = round_away(fraction * 2**31)
    if multiplier == 2**31:
        multiplier, shift = multiplier // 2, shift + 1
    require(shift <= 30, "with scales that are too far apart")
    return (0, 0) if shift < -31 else (multiplier, shift)


def factor(real: float) -> dict[str, int]:
    """A real factor as the C++ struct `Factor`."""
    multiplier, shift = fixed_point(real)
    return {"multiplier": multiplier, "shift": shift}


def activation(op: Operator, output: Tensor) -> dict[str, float]:
    """The bounds of the fused activation in the output's units, as the C++ struct `Bounds`."""
    code = op.options.get("fused_activation_function", 0)
    if code not in _ACTIVATION_BOUNDS:
        raise Unsupported(f"with fused activation {code}")
    low, high = _ACTIVATION_BOUNDS[code]
    if output.dtype == "float32":
        largest = float(np.finfo(np.float32).max)
        return {
            "min": 0,
            "max": 0,
            "real_min": -largest if low is None else low,
            "real_max": largest if high is None else high,
        }
    limits = np.iinfo(output.dtype)

    def stored(real: float) -> int:
        steps = min(max(real / scale(output), -(2.0**32)), 2.0**32)
        value = zero_point(output) + round_away(float(np.float32(steps)))
        return min(max(value, limits.min), limits.max)

    return {
        "min": limits.min if low is None else stored(low),
        "max": limits.max if high is None else stored(high),
        "real_min": 0.0,
        "real_max": 0.0,
    }
