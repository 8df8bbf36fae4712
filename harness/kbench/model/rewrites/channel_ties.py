"""Which tensors' last dimensions must change together, and which cannot change at all."""

from collections.abc import Hashable

from kbench.model.graph import Operator, Tensor
from kbench.model.rewrites import sharing
from kbench.model.rewrites.editing import Graphs, Groups, is_plain_constant, operands, operators

# Each has its own numbers of input and output channels.
DENSE = ("CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
_BY_CHANNEL = sharing.VARIABLE_ACCESS | {
    *("ABS", "ADD", "AVERAGE_POOL_2D", "DEQUANTIZE", "DIV", "ELU", "HARD_SWISH", "L2_POOL_2D"),
    *("LEAKY_RELU", "LOGISTIC", "MAXIMUM", "MAX_POOL_2D", "MINIMUM", "MUL", "NEG", "PRELU"),
    *("QUANTIZE", "RELU", "RELU6", "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "SQUARE", "SUB"),
    *("SQUARED_DIFFERENCE", "TANH", "DEPTHWISE_CONV_2D", "BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND"),
}
# These treat channels alike if their output has as many as their input.
_BY_SHAPE = ("CONCATENATION", "EXPAND_DIMS", "MIRROR_PAD", "PAD", "PADV2", "SQUEEZE")
_REDUCTIONS = ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN")


def channels(tensor: Tensor) -> int:
    return tensor.shape[-1] if tensor.shape else 1


def free_groups(graphs: Graphs) -> list[list[Tensor]]:
    """Each one's last dimensions may be scaled by one factor."""
    groups, variables = Groups[Hashable](), sharing.variables(graphs) or {}
    fixed = [tensor for graph in graphs for tensor in (*graph.inputs, *graph.outputs)]
    varying: dict[Tensor, None] = {}
    for op in operators(graphs):
        data = [tensor for tensor in sharing.values_of(op) if tensor.data is None]
        wide = [tensor for tensor in data if channels(tensor) > 1]  # the others are broadcast
        varying |= dict.fromkeys(wide)
        is_unknown = op.type in sharing.VARIABLE_ACCESS and op not in variables
        if is_unknown or not _can_change(op):
            fixed += data
        elif op.type not in DENSE:
            groups.join([*wide, *([variables[op]] if op in variables else [])])
    stuck = set(map(groups.leader, fixed))
    found: dict[Hashable, list[Tensor]] = {}
    for tensor in varying:
        found.setdefault(groups.leader(tensor), []).append(tensor)
    return [members for leader, members in found.items() if leader not in stuck]


def _can_change(op: Operator) -> bool:
    constants = [tensor for tensor in operands(op) if tensor.data is not None]
    if op.is_custom or not all(map(is_plain_constant, constants)):
        return False
    if op.type in sharing.VARIABLE_ACCESS:
        return True
    data = op.input(op.facts.data)
    if not data or len(op.outputs) != 1 or not {data, *op.outputs} <= {*sharing.values_of(op)}:
        return False
    are_parameters_known = all(t in constants for t in op.inputs if t and t is not data)
    before, after = channels(data), channels(op.outputs[0])
    if op.facts.weights and not (are_parameters_known and op.macs and data.data is None):
        return False
    if op.type in DENSE and op.data_and_weights:  # but not a grouped one
        shape = op.data_and_weights[1].shape
        return (shape[0], shape[-1]) == (after, before)
    if op.type == "RESHAPE":  # it may flatten
        return are_parameters_known and before > 1 and after % before == 0
    if op.type in _BY_CHANNEL:
        return True
    if before != after:
        return False
    if op.type in _REDUCTIONS and are_parameters_known and (axes := op.input(1)):
        return not {-1, len(data.shape) - 1} & set(axes.values().ravel().tolist())
    if op.type == "STRIDED_SLICE":
        return are_parameters_known and _takes_last_axis_whole(op, len(data.shape))
    return op.type in _BY_SHAPE


def _takes_last_axis_whole(op: Operator, rank: int) -> bool:
    steps = op.input(3)
    if not (rank and steps and all(t and t.shape == (rank,) for t in op.inputs[1:])):
        return False
    moves_axes = op.options.get("ellipsis_mask") or op.options.get("new_axis_mask")
    is_shrunk = op.options.get("shrink_axis_mask", 0) >> (rank - 1)
    return not (moves_axes or is_shrunk) and int(steps.values()[-1]) == 1
