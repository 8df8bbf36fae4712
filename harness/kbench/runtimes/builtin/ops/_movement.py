"""Checks shared by the operators that move elements without changing them."""

import math
from collections.abc import Sequence

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import MAX_RANK
from kbench.runtimes.builtin.checks import (
    constant_integers,
    only_output,
    require,
    require_input_count,
    require_shape,
    require_type,
    required_input,
)


def require_movable(
    inputs: Sequence[Tensor],
    outputs: Sequence[Tensor],
    dtypes: Sequence[str],
    max_rank: int = MAX_RANK,
) -> None:
    """All the tensors have the same type, one of `dtypes`, and a shape that a kernel can hold."""
    require_type(inputs[0], "input", *dtypes)
    for role, tensors in (("input", inputs), ("output", outputs)):
        for tensor in tensors:
            require(
                tensor.dtype == inputs[0].dtype,
                f"with {inputs[0].dtype} input and {tensor.dtype} {role}",
            )
            require(len(tensor.shape) <= max_rank, f"with more than {max_rank} dimensions")
            require(min(tensor.shape, default=0) >= 0, "with a shape unknown until run time")


def moved(
    op: Operator, input_count: int, dtypes: Sequence[str], max_rank: int = MAX_RANK
) -> tuple[Tensor, Tensor]:
    """The first input and the only output, which have the same type."""
    require_input_count(op, input_count)
    data, output = required_input(op, 0), only_output(op)
    require_movable([data], [output], dtypes, max_rank)
    return data, output


def require_size(tensor: Tensor, role: str, shape: Sequence[int]) -> None:
    """For where TFLM minds only how many elements there are."""
    if tensor.size != math.prod(shape):
        require_shape(tensor, role, shape)


def live_integers(op: Operator, position: int, role: str, count: int) -> dict[str, object]:
    """An input that the kernel reads as it runs, as the C++ struct `Integers`."""
    tensor = required_input(op, position)
    require_type(tensor, role, "int32", "int64")
    require_size(tensor, role, [count])
    return {"tensor": tensor, "is_wide": tensor.dtype == "int64"}


def int32_parameter(
    op: Operator, position: int, role: str, shape: Sequence[int] | None = None
) -> list[int]:
    """A constant input, flattened. TFLM reads these as int32 whatever their type says."""
    tensor = required_input(op, position)
    require_type(tensor, role, "int32")
    if shape is not None:
        require_shape(tensor, role, shape)
    require(tensor.data is None or 0 <= tensor.nbytes <= len(tensor.data), f"with truncated {role}")
    return [int(value) for value in constant_integers(tensor, role).flat]


def resolve_axis(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, f"with axis {axis} of {rank} dimensions")
    return axis % rank


def axis_parameter(op: Operator, position: int, rank: int) -> int:
    values = int32_parameter(op, position, "axis")
    require(len(values) == 1, f"with {len(values)} axes")
    return resolve_axis(values[0], rank)


def require_parts(whole: Tensor, parts: Sequence[Tensor], role: str, axis: int) -> None:
    """Laid end to end along `axis`, the parts make up the whole."""
    for part in parts:
        require(len(part.shape) == len(whole.shape), "with tensors of different ranks")
        require_shape(part, role, (*whole.shape[:axis], part.shape[axis], *whole.shape[axis + 1 :]))
    total = sum(part.shape[axis] for part in parts)
    require(
        total == whole.shape[axis],
        f"with {role}s that add up to {total} where {whole.shape[axis]} is due",
    )
