"""Checks that preparers share. Kernels trust their arguments, so everything is checked here."""

from collections.abc import Sequence
from typing import Any

from kbench.model.custom_options import stored_options
from kbench.model.graph import Array, Operator, Tensor, format_shape
from kbench.runtimes.builtin.call import Unsupported


class UnknownValues(Unsupported):
    """A preparer needs values that the file does not hold. `Folder` may know them."""

    def __init__(self, tensor: Tensor, role: str) -> None:
        super().__init__(f"with {role} unknown until run time")
        self.tensor = tensor


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Unsupported(reason)


def require_input_count(op: Operator, *counts: int) -> None:
    require(len(op.inputs) in counts, f"with {len(op.inputs)} inputs")


def required_input(op: Operator, position: int) -> Tensor:
    tensor = op.input(position)
    if tensor is None:
        raise Unsupported(f"without input {position}")
    return tensor


def only_output(op: Operator) -> Tensor:
    require(len(op.outputs) == 1, f"with {len(op.outputs)} outputs")
    return op.outputs[0]


def option(op: Operator, key: str) -> Any:
    require(key in op.options, "without its options")
    return op.options[key]


def custom_options(op: Operator) -> dict[str, Any]:
    """The options of a custom operator that keeps them as a FlexBuffer map, as TFLM's all do."""
    if (found := stored_options(op)) is None:
        raise Unsupported("without its options")
    return found


def require_type(tensor: Tensor, role: str, *dtypes: str) -> None:
    require(tensor.dtype in dtypes, f"with {tensor.dtype} {role}")


def require_shape(tensor: Tensor, role: str, shape: Sequence[int]) -> None:
    require(
        tensor.shape == tuple(shape),
        f"with {role} of shape {format_shape(tensor.shape)} "
        f"where {format_shape(tuple(shape))} is due",
    )


def constant_integers(tensor: Tensor, role: str) -> Array:
    """The values of a tensor that decides a shape, such as an axis or a slice's bounds.

    They may be stored, or computed by other operators from constants and shapes.
    """
    if tensor.data is None and tensor.size:
        raise UnknownValues(tensor, role)
    require_type(tensor, role, "int32", "int64")
    return tensor.values()
