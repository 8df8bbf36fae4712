"""STRIDED_SLICE. Its bounds mean what they do in a Python slice."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_shape,
    required_input,
)
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import int32_parameter, require_movable

_RANK = 4  # TFLM's limit, and the kernel's depth of loops


def _flagged(op: Operator, mask: str, axis: int) -> bool:
    return bool(op.options.get(mask, 0) >> axis & 1)


def _selection(op: Operator, axis: int, length: int, begin: int, end: int, stride: int) -> range:
    """The indices that are taken along one axis."""
    require(stride != 0, "with a stride of 0")
    first = None if _flagged(op, "begin_mask", axis) else begin
    if _flagged(op, "shrink_axis_mask", axis):
        # TFLM leaves the output unwritten in both these cases.
        require(stride > 0, "with a negative stride on an axis that it removes")
        single = range(length)[first:][:1]
        require(single, f"with index {begin} on an axis of length {length}")
        return single
    return range(length)[first : None if _flagged(op, "end_mask", axis) else end : stride]


def _bounds(op: Operator, position: int, role: str, rank: int) -> list[int]:
    """TFLM reads one for each axis of the input, and ignores any more."""
    if required_input(op, position).size < rank:
        require_shape(required_input(op, position), role, [rank])
    return int32_parameter(op, position, role)[:rank]


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, 4)
    data, output = required_input(op, 0), only_output(op)
    require_movable([data], [output], (*ACTIVATION_TYPES, "int32", "bool"), _RANK)
    rank = len(data.shape)
    bounds = [
        _bounds(op, position, role, rank)
        for position, role in enumerate(("begin", "end", "strides"), 1)
    ]
    # TFLM ignores ellipsis_mask, new_axis_mask and offset. Where they matter, the stored output
    # shape is not the one found here, and both refuse.
    selections = [
        _selection(op, axis, *numbers)
        for axis, numbers in enumerate(zip(data.shape, *bounds, strict=True))
    ]
    kept = [axis for axis in range(rank) if not _flagged(op, "shrink_axis_mask", axis)]
    require_shape(output, "output", [len(selections[axis]) for axis in kept])
    missing = _RANK - rank
    axes = [
        # A stride past the end of its axis takes one element, and could overflow an index.
        {
            "length": length,
            "first": taken.start,
            "count": len(taken),
            "stride": max(-length - 1, min(taken.step, length + 1)),
        }
        for length, taken in zip(
            (1,) * missing + data.shape, [range(1)] * missing + selections, strict=True
        )
    ]
    args = {"input": data, "output": output, "axes": axes}
    return Call("strided_slice.h", "StridedSlice", (data.dtype,), args)


OPERATORS = {"STRIDED_SLICE": prepare}
