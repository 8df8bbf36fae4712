"""How large each tensor's values are likely to be, found from the weights alone.

This stands in for calibration. It gives scales, and so multipliers and shifts, of the usual size.
"""

import math
from collections.abc import Callable

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.model.rewrites.editing import Graphs, is_plain_constant, operators
from kbench.model.rewrites.sharing import KEEPS_SCALE, values_of

REACH = 4.0  # of a tensor's largest values, in root mean squares
_INPUT = 1 / math.sqrt(3)  # of values spread evenly within 1, as kbench feeds them
_LEAST, _MOST = 2.0**-6, 2.0**6  # so that errors cannot build up through many layers
_BOUNDED = ("LOGISTIC", "SOFTMAX", "TANH", "L2_NORMALIZATION", "UNIDIRECTIONAL_SEQUENCE_LSTM")
_RECTIFIERS = ("RELU", "RELU6", "LEAKY_RELU", "PRELU", "HARD_SWISH", "ELU")


def magnitudes(graphs: Graphs) -> Callable[[Tensor], float]:
    """Gives a tensor's root mean square. It is 0 for a state that has only been read."""
    found: dict[Tensor, float] = {}

    def of(tensor: Tensor) -> float:
        if tensor in found:
            return found[tensor]
        if tensor.dtype == "float32" and is_plain_constant(tensor):
            return _root_mean_square(tensor)
        if tensor.quantization and tensor.dtype in ("int8", "uint8", "int16"):
            steps = 2.0 ** (np.iinfo(tensor.dtype).bits - 1)
            return abs(tensor.quantization.scales[0]) * steps / REACH
        return _INPUT

    for op in operators(graphs):
        if outputs := [tensor for tensor in op.outputs if tensor.dtype == "float32"]:
            size = 0.0 if op.type == "READ_VARIABLE" else bounded(_output(op, of))
            found |= dict.fromkeys(outputs, size)
    return of


def bounded(size: float) -> float:
    return min(max(size, _LEAST), _MOST) if math.isfinite(size) else _MOST


def _root_mean_square(constant: Tensor) -> float:
    values = np.nan_to_num(constant.values()).astype(np.float64)
    return math.sqrt(float(np.mean(values**2))) if values.size else 0.0


def _output(op: Operator, of: Callable[[Tensor], float]) -> float:
    sizes = [of(tensor) for tensor in values_of(op) if tensor not in op.outputs] or [_INPUT]
    outputs = max(op.outputs[0].size, 1)
    if op.type in _BOUNDED:
        return _INPUT
    if op.data_and_weights:
        data, weights = map(of, op.data_and_weights)
        size = math.hypot((data or _INPUT) * weights * math.sqrt(op.macs / outputs), *sizes[2:])
    elif op.type in KEEPS_SCALE:
        size = max(sizes)
    elif op.type == "MUL":
        # The product of two that vary has the long tails of a square.
        do_both_vary = not any(tensor and tensor.data for tensor in op.inputs)
        size = math.prod(sizes) * (math.sqrt(3) if do_both_vary else 1)
    elif op.type == "SQUARED_DIFFERENCE":
        size = math.hypot(*sizes) ** 2
    elif op.type == "SUM" and (terms := op.input(0)):
        size = sizes[0] * math.sqrt(terms.size / outputs)
    else:
        size = math.hypot(*sizes)
    is_rectified = op.type in _RECTIFIERS or op.options.get("fused_activation_function")
    return size / math.sqrt(2) if is_rectified else size
