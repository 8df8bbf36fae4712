"""The axes that a reduction or a scan takes from its second input."""

import math

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import MAX_RANK
from kbench.runtimes.builtin.checks import (
    constant_integers,
    require,
    require_input_count,
    require_shape,
    require_type,
    required_input,
)


def listed_axes(op: Operator, data: Tensor) -> list[int]:
    """As the model spells them: they may be negative, or repeat."""
    require_input_count(op, 2)
    tensor, rank = required_input(op, 1), len(data.shape)
    require(rank <= MAX_RANK, f"with input of rank {rank}")
    require_type(tensor, "axes", "int32")
    listed = [int(axis) for axis in constant_integers(tensor, "axes").flat] if tensor.size else []
    if not rank:
        return []  # TFLM ignores those of a scalar
    require(all(-rank <= axis < rank for axis in listed), "with an axis out of range")
    return listed


def one_axis(op: Operator, data: Tensor) -> int:
    listed = listed_axes(op, data)
    require(len(listed) == 1, f"with {len(listed)} axes")
    return listed[0] % len(data.shape)


def reduced_axes(op: Operator, data: Tensor, output: Tensor) -> list[int]:
    """Each once and in order. As in TFLM, only the output's size matters, not `keep_dims`."""
    require(data.size > 0, "with empty input")
    axes = sorted({axis % len(data.shape) for axis in listed_axes(op, data)})
    kept = [extent for axis, extent in enumerate(data.shape) if axis not in axes]
    if output.size != math.prod(kept):
        require_shape(output, "output", kept)
    return axes
