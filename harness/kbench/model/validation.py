"""Refuses models that no runtime can run."""

from kbench.base.errors import InputError
from kbench.model.graph import Model, Operator, Tensor, operator_position
from kbench.model.strides import MOST_CALLS, calls_per_inference
from kbench.model.tflm_limits import LIMITS

_MOST_POSITIONS = 8  # that are listed whole
_FIRST_POSITIONS = 3  # of a longer list


def _is_hybrid(operator: Operator) -> bool:
    if not operator.data_and_weights:
        return False
    data, weights = operator.data_and_weights
    return data.dtype == "float32" and weights.dtype in ("int8", "uint8", "int4")


def check_runnable(model: Model, has_own_kernels: bool = False) -> None:
    """Kernels that the user adds to TFLM may run what its own do not."""
    if model.has_buffers_by_offset:
        raise InputError(
            f"{model.name} has its buffers stored by offset, after the flatbuffer, and TFLM does "
            "not read those; convert it again with _experimental_use_buffer_offset = False"
        )
    if hybrid := [(graph, op) for graph, op in model.operators() if _is_hybrid(op)]:
        raise InputError(
            f"{model.name} is a hybrid model, which TFLM does not run: float activations meet "
            f"integer weights in {list_operators(hybrid)}; quantise it fully, or not at all"
        )
    for limit in () if has_own_kernels else LIMITS:
        if found := [(graph, op) for graph, op in model.operators() if limit.is_passed_by(op)]:
            raise InputError(f"{model.name} {limit.cause}: {list_operators(found)}; {limit.cure}")
    if calls_per_inference(model) > MOST_CALLS:
        raise InputError(
            f"{model.name} must be called more than {MOST_CALLS:,} times for one whole inference, "
            "which is kbench's limit; lower the cycles_max of its CIRCULAR_BUFFER operators"
        )
    for subgraph in model.subgraphs:
        for tensor in subgraph.tensors:
            if problem := _tensor_problem(tensor):
                raise InputError(f"tensor {tensor.name!r} of model {model.name} {problem}")
    for tensor in (*model.main.inputs, *model.main.outputs):
        if not tensor.is_numeric:
            raise InputError(
                f"model {model.name} has an input or output of type {tensor.dtype} "
                f"({tensor.name!r}); only numbers can be fed and checked"
            )


def _tensor_problem(tensor: Tensor) -> str | None:
    if any(dim < 0 for dim in tensor.shape):
        return (
            f"has the shape {list(tensor.shape)}, which is unknown until run time; "
            "convert the model with fixed shapes"
        )
    needed = -(-tensor.size * tensor.compression.bits // 8) if tensor.compression else tensor.nbytes
    if tensor.data is not None and len(tensor.data) < needed:
        return (
            f"has {len(tensor.data):,} bytes where its shape needs {needed:,}; the file is "
            "damaged, or its weights are sparse, so export it without that"
        )
    return None


def list_operators(operators: list[tuple[int, Operator]]) -> str:
    """`CONV_2D (operators 0, 2), SVDF (operator 5)`."""
    positions: dict[str, list[str]] = {}
    for subgraph, operator in operators:
        positions.setdefault(operator.type, []).append(operator_position(subgraph, operator))
    return ", ".join(with_positions(name, found) for name, found in positions.items())


def with_positions(name: str, positions: list[str]) -> str:
    if len(positions) > _MOST_POSITIONS:
        first = ", ".join(positions[:_FIRST_POSITIONS])
        return f"{name} (operators {first} and {len(positions) - _FIRST_POSITIONS:,} more)"
    return f"{name} (operator{'s' if len(positions) > 1 else ''} {', '.join(positions)})"
