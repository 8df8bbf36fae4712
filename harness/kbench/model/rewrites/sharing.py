"""Which tensors must have the same scale, and which scales an operator dictates."""

from collections.abc import Hashable, Iterable

from kbench.model.graph import Operator, Quantization, Tensor
from kbench.model.rewrites.editing import Graphs, Groups, operands, operators

VARIABLE_ACCESS = frozenset({"READ_VARIABLE", "ASSIGN_VARIABLE"})
# These only move values.
MOVERS = VARIABLE_ACCESS | {
    *("BATCH_TO_SPACE_ND", "BROADCAST_TO", "CONCATENATION", "DEPTH_TO_SPACE", "EXPAND_DIMS"),
    *("GATHER", "GATHER_ND", "MIRROR_PAD", "PACK", "PAD", "PADV2", "RESHAPE", "REVERSE_V2"),
    *("RESIZE_NEAREST_NEIGHBOR", "SLICE", "SPACE_TO_BATCH_ND", "SPACE_TO_DEPTH", "SPLIT"),
    *("SPLIT_V", "SQUEEZE", "STRIDED_SLICE", "TRANSPOSE", "UNPACK"),
}
KEEPS_SCALE = MOVERS | {
    *("AVERAGE_POOL_2D", "MAX_POOL_2D", "MAXIMUM", "MINIMUM", "REDUCE_MAX", "REDUCE_MIN"),
    "RESIZE_BILINEAR",
}
# These give their output whatever scale it has.
RESCALES = frozenset(
    {
        *("ABS", "ADD", "BATCH_MATMUL", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"),
        *("HARD_SWISH", "LEAKY_RELU", "MEAN", "MUL", "PRELU", "RELU", "SQUARED_DIFFERENCE", "SUB"),
        *("SUM", "TRANSPOSE_CONV"),
    }
)
_FRACTION, _SIGNED = Quantization((2**-8,), (-128,)), Quantization((2**-7,), (0,))
_WIDE = Quantization((2**-15,), (0,))
FIXED_OUTPUTS = {
    "int8": {
        "LOGISTIC": _FRACTION,
        "SOFTMAX": _FRACTION,
        "TANH": _SIGNED,
        "L2_NORMALIZATION": _SIGNED,
        "LOG_SOFTMAX": Quantization((2**-4,), (127,)),
    },
    "int16": {"LOGISTIC": _WIDE, "SOFTMAX": _WIDE, "TANH": _WIDE},
}


def variables(graphs: Graphs) -> dict[Operator, Hashable] | None:
    """The variable of each read and assignment, or None if handles pass between subgraphs."""
    ops = list(operators(graphs))
    names = {t: op.variable_name for op in ops if op.type == "VAR_HANDLE" for t in op.outputs}
    handles = {op: op.input(0) for op in ops if op.type in VARIABLE_ACCESS}
    found = {op: names[t] for op, t in handles.items() if t and t in names}
    return {**found} if len(found) == len(handles) else None


def values_of(op: Operator) -> list[Tensor]:
    """The operands that are data, and not shapes, indices or handles."""
    return [t for t in operands(op) if t.dtype in ("float32", "int8", "uint8", "int16")]


def scale_groups(graphs: Graphs, ops: Iterable[Operator]) -> Groups[Hashable]:
    groups, names = Groups[Hashable](), variables(graphs) or {}
    for op in ops:
        if op.type in KEEPS_SCALE:
            # Layers may share a constant, such as a state's first zeros, and nothing else.
            varying = [tensor for tensor in values_of(op) if tensor.data is None]
            groups.join([*varying, *([names[op]] if op in names else [])])
    return groups
