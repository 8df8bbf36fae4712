"""The work that an operator cannot be spared, whichever kernel runs it.

Where shapes and options leave a doubt, the smaller figure is taken: a floor rests on these.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kbench.model.graph import Operator, Tensor

_SAME_PADDING = 0


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Their outputs could be their inputs' own bytes, or are known before the model runs.
_FREE = _types(
    "ASSIGN_VARIABLE BROADCAST_ARGS DYNAMIC_UPDATE_SLICE EXPAND_DIMS RANK READ_VARIABLE RESHAPE "
    "SHAPE SQUEEZE VAR_HANDLE ZEROS_LIKE"
)
_POOLS = _types("AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D")
_PICKS = _types("BATCH_TO_SPACE_ND SLICE STRIDED_SLICE")  # each output is another input
_JOINS = _types("CONCATENATION PACK")
_MOVES = _types(
    "BROADCAST_TO DEPTH_TO_SPACE MIRROR_PAD PAD PADV2 REVERSE_V2 SPACE_TO_BATCH_ND SPACE_TO_DEPTH "
    "TILE UNPACK SPLIT_V"
)
_REDUCTIONS = _types("MEAN REDUCE_MAX REDUCE_MIN SUM")
_RESIZES = _types("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
_CLAMPS = _types("RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1")
_CONVERSIONS = _types("CAST DEQUANTIZE QUANTIZE")
_CURVES = _types(
    "ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGICAL_NOT LOGISTIC NEG ROUND "
    "RSQRT SIN SQRT SQUARE TANH"
)
_NORMALIZATIONS = _types("L2_NORMALIZATION LOG_SOFTMAX SOFTMAX")
_COMBINATIONS = _types(
    "ADD ADD_N DIV EQUAL FLOOR_DIV FLOOR_MOD GREATER GREATER_EQUAL LESS LESS_EQUAL MAXIMUM MINIMUM "
    "MUL NOT_EQUAL SQUARED_DIFFERENCE SUB"
)
_READ_FIRST = _MOVES | _REDUCTIONS | _CLAMPS | _CONVERSIONS | _CURVES | {"PRELU", "TRANSPOSE"}
# With an output like their input, these may change nothing.
_MAY_BE_IDLE = _POOLS | _PICKS | _JOINS | _MOVES | _REDUCTIONS | _RESIZES | _CONVERSIONS


@dataclass(frozen=True, kw_only=True)
class Work:
    macs: int = 0
    reads: Mapping[Tensor, int] = field(default_factory=dict)  # the elements of each
    written_bytes: int = 0

    def read_bytes(self, *, of_constants: bool) -> int:
        wanted = (each for each in self.reads.items() if (each[0].data is not None) == of_constants)
        return sum(count * element_bits(tensor) // 8 for tensor, count in wanted)


class _Axis(NamedTuple):
    """What meets what, as a window slides along one axis."""

    pairs: int  # of a tap and a real element
    taps: int  # that meet any element
    elements: int  # that any tap meets


def element_bits(tensor: Tensor) -> int:
    """As it is stored."""
    if tensor.compression:
        return tensor.compression.bits
    return 8 * tensor.nbytes // tensor.size if tensor.size and tensor.dtype != "int4" else 4


def least_work(op: Operator) -> Work:
    inputs = [tensor for tensor in op.inputs if tensor]
    written = sum(tensor.nbytes for tensor in op.outputs)
    is_foldable = all(tensor.data is not None for tensor in inputs)
    if op.is_custom or op.callees or op.type in _FREE or is_foldable or not written:
        return Work()
    if _may_be_idle(op, inputs[0]):
        return Work()
    if pair := op.data_and_weights:
        macs, reads = _WEIGHTED.get(op.type, _dense)(op, *pair)
    else:  # other constants are parameters, which a kernel may have built in
        macs, reads = 0, {t: n for t, n in _reads(op, inputs).items() if t.data is None}
    return Work(macs=macs, reads=reads, written_bytes=written)


def _may_be_idle(op: Operator, data: Tensor) -> bool:
    output = op.outputs[0]
    if op.type == "TRANSPOSE":
        return [n for n in data.shape if n != 1] == [n for n in output.shape if n != 1]
    if op.type in _POOLS and _pool_window(op) != (1, 1):
        return False
    is_alike = (data.dtype, data.size) == (output.dtype, output.size)
    has_own_limits = op.type in _CLAMPS and data.quantization is not None
    return (
        is_alike
        and data.quantization == output.quantization
        and (op.type in _MAY_BE_IDLE or has_own_limits)
    )


def _reads(op: Operator, inputs: list[Tensor]) -> dict[Tensor, int]:
    """Nothing, where it takes the values of the inputs to tell: a GATHER, for one."""
    first, output = inputs[0], op.outputs[0]
    if op.type in _COMBINATIONS | _JOINS:
        return {tensor: tensor.size for tensor in inputs}
    if op.type in _READ_FIRST or (op.type in _NORMALIZATIONS and first.shape[-1:] > (1,)):
        return {first: first.size}
    if op.type == "SPLIT":
        return {inputs[-1]: inputs[-1].size}
    if op.type in _PICKS:
        return {first: min(first.size, output.size)}
    if op.type in _POOLS and (met := _slide(op, first, output, _pool_window(op))):
        return {first: first.shape[0] * met.elements * first.shape[3]}
    return {}


def _pool_window(op: Operator) -> tuple[int, int]:
    return op.options.get("filter_height", 0), op.options.get("filter_width", 0)


_Products = tuple[int, dict[Tensor, int]]  # MACs, and the elements that they read


def _dense(op: Operator, data: Tensor, _weights: Tensor) -> _Products:
    operands = (data, *filter(None, map(op.input, op.facts.weights)))
    return op.macs, {tensor: tensor.size for tensor in operands}


def _convolution(op: Operator, data: Tensor, weights: Tensor) -> _Products:
    if len(weights.shape) != 4 or not (met := _slide(op, data, op.outputs[0], weights.shape[1:3])):
        return 0, {}
    batches, of_tap = data.shape[0], weights.shape[0] * weights.shape[3]
    reads = {data: batches * met.elements * data.shape[3], weights: met.taps * of_tap}
    return batches * met.pairs * of_tap, reads


def _transposed(op: Operator, data: Tensor, weights: Tensor) -> _Products:
    """It is the convolution that leads from the output back to the input."""
    if len(weights.shape) != 4 or not (met := _slide(op, op.outputs[0], data, weights.shape[1:3])):
        return 0, {}
    batches, of_tap = data.shape[0], weights.shape[0] * weights.shape[3]
    pixels = -(-met.pairs // max(met.taps, 1))  # as many as the busiest tap needs, or fewer
    reads = {data: batches * pixels * data.shape[3], weights: met.taps * of_tap}
    return batches * met.pairs * of_tap, reads


_WEIGHTED: dict[str, Callable[[Operator, Tensor, Tensor], _Products]] = {
    "CONV_2D": _convolution,
    "DEPTHWISE_CONV_2D": _convolution,
    "TRANSPOSE_CONV": _transposed,
}


def _slide(op: Operator, image: Tensor, result: Tensor, window: tuple[int, ...]) -> _Axis | None:
    """Over both axes. None for a geometry that only some library's kernel understands."""
    if len(image.shape) != 4 or len(result.shape) != 4:
        return None
    axes = []
    for at, letter in enumerate("hw"):
        stride = op.options.get(f"stride_{letter}", 0)
        dilation = op.options.get(f"dilation_{letter}_factor", 1)
        extent, places, taps = image.shape[at + 1], result.shape[at + 1], window[at]
        if min(stride, dilation, extent, places, taps) < 1:
            return None
        before = 0
        if op.options.get("padding", _SAME_PADDING) == _SAME_PADDING:
            before = (
                max((extent - 1) // stride * stride + (taps - 1) * dilation + 1 - extent, 0) // 2
            )
        offsets = range(-before, min(taps * dilation - before, extent), dilation)
        axes.append(_along(extent, places, stride, offsets))
    return _Axis(*(down * across for down, across in zip(*axes, strict=True)))


def _along(extent: int, places: int, stride: int, offsets: range) -> _Axis:
    """`offsets` are where the taps lie, at the window's first place."""
    is_met, counts = bytearray(extent), []
    out_of_reach = max(0, (-(places - 1) * stride - offsets.start) // offsets.step)
    for offset in offsets[out_of_reach:]:
        first = offset if offset >= 0 else offset % stride
        if met := range(first, min(offset + places * stride, extent), stride):
            is_met[met.start : met.stop : stride] = b"\1" * len(met)
            counts.append(len(met))
    return _Axis(sum(counts), len(counts), is_met.count(1))
