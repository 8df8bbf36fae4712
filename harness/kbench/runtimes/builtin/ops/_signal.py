"""What the preparers of the Signal library and TFLM's other custom operators share."""

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.checks import (
    custom_options,
    require,
    require_input_count,
    require_type,
    required_input,
)

_MOST_BYTES = 2**30


def operands(op: Operator, inputs: str, outputs: str) -> list[Tensor]:
    """The inputs and then the outputs, which must be of these types: `int16 int32`."""
    takes, gives = inputs.split(), outputs.split()
    require_input_count(op, len(takes))
    require(len(op.outputs) == len(gives), f"with {len(op.outputs)} outputs")
    tensors = [*(required_input(op, position) for position in range(len(takes))), *op.outputs]
    for position, (tensor, dtype) in enumerate(zip(tensors, takes + gives, strict=True)):
        require_type(tensor, "input" if position < len(takes) else "output", dtype)
        require(tensor.size, "with an empty tensor")
    return tensors


def settings(op: Operator, count: int) -> list[int]:
    """TFLM takes the options in the order of their names, whatever those are."""
    values = list(custom_options(op).values())[:count]
    require(len(values) == count, "without its options")
    require(
        all(isinstance(value, int) and -(2**31) <= value < 2**31 for value in values),
        "with an option that is not a 32-bit integer",
    )
    return list(map(int, values))


def require_shift(bits: int, width: int = 32) -> None:
    require(0 <= bits < width, f"with a shift of {bits} bits")


def require_vectors(*tensors: Tensor) -> None:
    for tensor in tensors:
        require(len(tensor.shape) == 1, f"with a tensor of rank {len(tensor.shape)}")


def require_size(tensor: Tensor, role: str, size: int, *, or_more: bool = False) -> None:
    require(
        tensor.size >= size if or_more else tensor.size == size,
        f"with {role} of {tensor.size:,} elements where {size:,} are due",
    )


def row_length(tensor: Tensor) -> int:
    require(tensor.shape, "with a tensor of rank 0")
    return tensor.shape[-1]


def bounded(nbytes: int) -> int:
    """Working space whose size comes from an option, and so could be anything."""
    require(nbytes <= _MOST_BYTES, "with options that need more than 1 GiB")
    return nbytes
