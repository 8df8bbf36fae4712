"""Multiply-accumulates, counted from shapes. Taps that fall on padding count too."""

import math

from kbench.model.graph import Operator


def count_macs(operator: Operator) -> int:
    """0 for an operator that has no weights to multiply by."""
    weights = operator.input(1)
    if operator.is_custom or weights is None or not weights.size or not operator.outputs:
        return 0
    output, data = (
        operator.outputs[0],
        operator.input(2 if operator.type == "TRANSPOSE_CONV" else 0),
    )
    if data is None or not data.shape or not weights.shape:
        return 0
    steps = math.prod(data.shape[:-1])
    match operator.type:
        case "CONV_2D" | "FULLY_CONNECTED":
            return output.size * weights.size // weights.shape[0]
        case "DEPTHWISE_CONV_2D":
            return output.size * weights.size // weights.shape[-1]
        case "TRANSPOSE_CONV":
            return steps * weights.size
        case "BATCH_MATMUL" if len(data.shape) > 1:
            return output.size * data.shape[-2 if operator.options.get("adj_x") else -1]
        case "SVDF":
            return steps * sum(tensor.size for tensor in operator.inputs[1:3] if tensor)
        case "UNIDIRECTIONAL_SEQUENCE_LSTM":
            return steps * sum(tensor.size for tensor in operator.inputs[1:9] if tensor)
    return 0
