"""What the operators that work element by element have in common."""

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.quantization import source_scale, stored_zero_point, zero_point

ACTIVATION_TYPES = ("int8", "int16", "float32")


def unary_tensors(op: Operator) -> tuple[Tensor, Tensor]:
    """The input and the output, which hold as many elements as each other."""
    require_input_count(op, 1)
    data, output = required_input(op, 0), only_output(op)
    require(data.size == output.size, "with input and output of different sizes")
    return data, output


def same_type_tensors(op: Operator, *dtypes: str) -> tuple[Tensor, Tensor]:
    """As `unary_tensors`, for an operator that keeps the type."""
    data, output = unary_tensors(op)
    require_type(data, "input", *dtypes)
    require_type(output, f"output for {data.dtype} input", data.dtype)
    return data, output


def activation_tensors(op: Operator) -> tuple[Tensor, Tensor]:
    return same_type_tensors(op, *ACTIVATION_TYPES)


def kernel_name(op: Operator) -> str:
    """FloorDiv for FLOOR_DIV."""
    return op.type.title().replace("_", "")


def zero_offsets(data: Tensor, output: Tensor) -> dict[str, int]:
    return {"input_offset": -stored_zero_point(data), "output_offset": stored_zero_point(output)}


def require_same_units(first: Tensor, second: Tensor, tolerance: float = 0) -> None:
    """For an operator that keeps stored values as they are, and so needs no scale."""
    one, other = (source_scale(t) if t.quantization else 0 for t in (first, second))
    require(
        abs(one - other) <= tolerance and stored_zero_point(first) == stored_zero_point(second),
        "with input and output quantised differently",
    )


def require_symmetric_int16(*tensors: Tensor) -> None:
    for tensor in tensors:
        if tensor.dtype == "int16":
            require(zero_point(tensor) == 0, "with an int16 zero point other than 0")


def single(value: float) -> float:
    """Rounds to float32, for the values that TFLM holds in that precision."""
    with np.errstate(over="ignore"):
        return float(np.float32(value))
