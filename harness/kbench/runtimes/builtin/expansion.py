"""Expands an operator's int4 or compressed inputs into the arena, each time that it runs, as TFLM
does. Its kernel then sees plain tensors."""

from dataclasses import replace

import numpy as np

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Prepare
from kbench.runtimes.builtin.checks import require, required_input
from kbench.runtimes.builtin.ops._codes import lookup

_TAKE_INT4 = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
_WEIGHTS = 1
# The inputs that TFLM decompresses. It would read any other's codes as if they were values.
_DECOMPRESSED = {
    **dict.fromkeys(_TAKE_INT4, (1, 2)),
    "ASSIGN_VARIABLE": (1,),
    "CONCATENATION": range(2**31),
    "TRANSPOSE_CONV": (1, 3),
}


def prepare_expanded(prepare: Prepare, op: Operator, model: Model) -> Call:
    inputs, before = list(op.inputs), []
    for position, tensor in enumerate(op.inputs):
        if tensor and (expansion := _expansion(op, position, tensor)):
            inputs[position] = expansion[0]
            before.append(expansion[1])
    if not before:
        return prepare(op, model)
    call = prepare(replace(op, inputs=tuple(inputs)), model)
    if any(tensor and tensor.compression for tensor in op.inputs):
        return replace(call, before=tuple(before), oddity="compressed inputs have no fast kernel")
    inputs[_WEIGHTS] = _unpacked(required_input(op, _WEIGHTS))
    unpacked = prepare(replace(op, inputs=tuple(inputs)), model)
    return replace(call, before=tuple(before), unpacked=unpacked)


def _unpacked(weights: Tensor) -> Tensor:
    """As UnpackNibbles leaves them. They stay unknown if they are not constant."""
    if weights.data is None:
        return replace(weights, dtype="int8")
    pairs = np.frombuffer(weights.data, np.int8)
    values = np.stack([pairs << 4, pairs], axis=1).ravel()[: weights.size] >> 4
    return replace(weights, dtype="int8", data=values.tobytes())


def _expansion(op: Operator, position: int, tensor: Tensor) -> tuple[Tensor, Call] | None:
    if tensor.compression:
        require(
            position in _DECOMPRESSED.get(op.type, ()),
            f"with a compressed input {position}, which TFLM does not decompress either",
        )
        require(tensor.is_numeric, f"with compressed {tensor.dtype} data")
        plain, tables = replace(tensor, data=None, compression=None), tensor.compression.tables
        values = Tensor(
            tensor.index, f"values of {tensor.name}", "uint8", (len(tables),), None, tables
        )
        channels = len(tensor.quantization.scales) if tensor.quantization else 1
        length = len(tables) // np.dtype(tensor.dtype).itemsize // channels
        return plain, lookup(tensor, values, plain, 0, tensor.compression.bits, length)
    data = op.input(0)
    is_weights = op.type in _TAKE_INT4 and position == _WEIGHTS
    if not (is_weights and tensor.dtype == "int4" and data and data.dtype == "int8"):
        return None
    if op.type == "FULLY_CONNECTED" and tensor.quantization:
        require(
            len(tensor.quantization.scales) == 1,
            "with int4 weights that have a scale for each unit, which TFLM refuses too",
        )
    plain = replace(tensor, dtype="int8", data=None)
    return plain, Call("decode.h", "UnpackNibbles", ("int8",), {"input": tensor, "output": plain})
