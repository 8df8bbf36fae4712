"""What TFLM's kernel for each operator of the schema asks of the arena."""

from dataclasses import replace

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.checks import required_input
from kbench.runtimes.tflm.arena import sizes
from kbench.runtimes.tflm.arena.demand import Demand, Kernel, dimension, first_output
from kbench.runtimes.tflm.arena.sizes import WORD

_SOFTMAX_TABLE = 2 * 513
_MATMUL_QUANTIZATION, _ADD_N_QUANTIZATION = 28, 40
_EMBEDDING_RECORD = 8
_LSTM_CELL, _LSTM_BUFFERS = 19, 4


def _is_quantized(tensor: Tensor) -> bool:
    return tensor.dtype in ("int8", "int16")


def _unpacked_weights(op: Operator) -> list[int]:
    weights = required_input(op, 1)
    return [weights.size] if weights.dtype == "int4" else []


def _convolution(op: Operator) -> Demand:
    """A multiplier and a shift for each channel, even in float."""
    channels = dimension(op, 1, 3 if op.type == "DEPTHWISE_CONV_2D" else 0)
    again = (op.input(op.facts.data), op.input(1), *op.outputs)
    return Demand(kept=[WORD * channels] * 2, scratch=_unpacked_weights(op), described_again=again)


def _transposed_convolution(op: Operator) -> Demand:
    accumulator = {"int8": 4, "int16": 8}.get(required_input(op, 2).dtype)
    scratch = [accumulator * first_output(op).size] if accumulator else []
    if accumulator == 8 and (bias := op.input(3)) and bias.dtype == "int16":
        scratch.append(accumulator * bias.size)
    return replace(_convolution(op), scratch=scratch)


def _fully_connected(op: Operator) -> Demand:
    channels = sizes.channels(required_input(op, 1))
    has_many = channels > 1 and _is_quantized(required_input(op, 0))
    return Demand(kept=[WORD * channels] * 2 if has_many else (), scratch=_unpacked_weights(op))


def _output_shape(op: Operator) -> int:
    """A kernel that works out its output's shape keeps a copy to write it in."""
    return sizes.int_array(len(first_output(op).shape))


def _reshaping(op: Operator) -> Demand:
    return Demand(kept=[_output_shape(op)])


def _embedding(op: Operator) -> Demand:
    return Demand(kept=[_output_shape(op), _EMBEDDING_RECORD])


def _batch_matmul(op: Operator) -> Demand:
    left, right = required_input(op, 0), required_input(op, 1)
    kept = [_output_shape(op), _MATMUL_QUANTIZATION * _is_quantized(left)]
    is_turned = (op.options.get("adj_x"), not op.options.get("adj_y"))
    for tensor, needs_copy in zip((left, right), is_turned, strict=True):
        if needs_copy:
            kept += [sizes.TENSOR, sizes.int_array(len(tensor.shape)), tensor.nbytes]
    return Demand(kept=kept)


def _reduction(op: Operator) -> Demand:
    data, axes = required_input(op, 0), required_input(op, 1)
    scratch = [WORD * len(data.shape), WORD * axes.size]
    if op.type in ("MEAN", "SUM") and _is_quantized(data):
        scratch.insert(0, WORD * first_output(op).size)
    return Demand(scratch=scratch, described_again=(*op.inputs, *op.outputs))


def _svdf(op: Operator) -> Demand:
    scratch = [WORD * dimension(op, 0, 0) * dimension(op, 1, 0)]
    if _is_quantized(required_input(op, 0)):
        scratch.append(WORD * first_output(op).size)
    return Demand(scratch=scratch)


def _lstm(op: Operator) -> Demand:
    return Demand(scratch=[required_input(op, _LSTM_CELL).nbytes] * _LSTM_BUFFERS)


def _softmax(op: Operator) -> Demand:
    return Demand(kept=[_SOFTMAX_TABLE] * 2 if required_input(op, 0).dtype == "int16" else ())


def _add_n(op: Operator) -> Demand:
    return Demand(
        kept=[_ADD_N_QUANTIZATION * _is_quantized(first_output(op))],
        scratch=[WORD * len(op.inputs)],
    )


def _if_quantized(record: int, options: int = 0) -> Kernel:
    return Kernel(
        options, demand=lambda op: Demand(kept=[record * _is_quantized(first_output(op))])
    )


def _mirror_pad(op: Operator) -> Demand:
    return Demand(scratch=[WORD * len(required_input(op, 0).shape)] * 2)


def _first_input_again(op: Operator) -> Demand:
    return Demand(described_again=op.inputs[:1])


_GROUPS = {
    """BATCH_TO_SPACE_ND BROADCAST_ARGS BROADCAST_TO CEIL COS DYNAMIC_UPDATE_SLICE EXP EXPAND_DIMS
    FILL FLOOR FLOOR_DIV FLOOR_MOD LOG LOGICAL_AND LOGICAL_NOT LOGICAL_OR MAXIMUM MINIMUM NEG
    READ_VARIABLE REVERSE_V2 ROUND SIN SLICE SQRT SQUARE TRANSPOSE ZEROS_LIKE""": Kernel(),
    "ABS PRELU RELU RSQRT": Kernel(data=28),
    "ADD": Kernel(8, 60),
    "ADD_N": Kernel(demand=_add_n),
    "ARG_MAX ARG_MIN SHAPE SPLIT SPLIT_V": Kernel(4),
    "ASSIGN_VARIABLE": Kernel(data_with_compression=4),
    "AVERAGE_POOL_2D MAX_POOL_2D": Kernel(40, 32),
    "BATCH_MATMUL": Kernel(3, 16, _batch_matmul),
    "CALL_ONCE": Kernel(4, 8),
    "CAST PACK UNPACK": Kernel(8),
    "CONCATENATION": Kernel(8, 24, _first_input_again, 64),
    "CONV_2D DEPTHWISE_CONV_2D": Kernel(28, 56, _convolution, 64),
    "CUMSUM": _if_quantized(36, options=2),
    "DEPTH_TO_SPACE SPACE_TO_DEPTH": Kernel(4, demand=_reshaping),
    "DEQUANTIZE QUANTIZE": Kernel(data=32),
    "DIV": Kernel(4, 28),
    "ELU": Kernel(data=256),
    "EMBEDDING_LOOKUP": Kernel(demand=_embedding),
    "EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL": Kernel(data=32),
    "FULLY_CONNECTED": Kernel(16, 48, _fully_connected, 56),
    "GATHER": Kernel(8, demand=_reshaping),
    "GATHER_ND": Kernel(demand=_reshaping),
    "HARD_SWISH": Kernel(data=20),
    "IF WHILE": Kernel(8, 8),
    "L2_NORMALIZATION": Kernel(4, 4),
    "L2_POOL_2D": Kernel(40, demand=_reshaping),
    "LEAKY_RELU": Kernel(4, 24),
    "LOGISTIC": Kernel(data=16),
    "LOG_SOFTMAX": _if_quantized(28),
    "MEAN REDUCE_ALL REDUCE_MAX REDUCE_MIN SUM": Kernel(1, 44, _reduction),
    "MIRROR_PAD": Kernel(4, 20, _mirror_pad),
    "MUL": Kernel(4, 36),
    "PAD PADV2": Kernel(data=56),
    "RELU6": Kernel(data=8),
    "RESHAPE SQUEEZE": Kernel(36),
    "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR": Kernel(2),
    "SELECT_V2": Kernel(data=1),
    "SOFTMAX": Kernel(4, 56, _softmax),
    "SPACE_TO_BATCH_ND": Kernel(data=4),
    "SQUARED_DIFFERENCE": Kernel(data=112),
    "STRIDED_SLICE": Kernel(24, 84),
    "SUB": Kernel(8, 52),
    "SVDF": Kernel(12, 36, _svdf),
    "TANH": Kernel(0, 16, _first_input_again),
    "TRANSPOSE_CONV": Kernel(20, 72, _transposed_convolution, 80),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": Kernel(16, 688, _lstm),
    "VAR_HANDLE": Kernel(8, 4),
}

KERNELS = {name: kernel for names, kernel in _GROUPS.items() for name in names.split()}
