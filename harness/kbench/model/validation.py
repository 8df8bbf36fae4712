"""Refuses models that no runtime can run."""

from kbench.base.errors import InputError
from kbench.model.graph import Model, Operator, Tensor, operator_position

# For each operator with weights: where its data and its weights are among its inputs.
_DATA_AND_WEIGHTS = {
    "CONV_2D": (0, 1),
    "DEPTHWISE_CONV_2D": (0, 1),
    "FULLY_CONNECTED": (0, 1),
    "BATCH_MATMUL": (0, 1),
    "SVDF": (0, 1),
    "TRANSPOSE_CONV": (2, 1),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (0, 2),
}


def _is_hybrid(operator: Operator) -> bool:
    if operator.type not in _DATA_AND_WEIGHTS:
        return False
    data, weights = map(operator.input, _DATA_AND_WEIGHTS[operator.type])
    if data is None or weights is None:
        return False
    return data.dtype == "float32" and weights.dtype in ("int8", "uint8", "int4")


def check_runnable(model: Model) -> None:
    if hybrid := [(graph, op) for graph, op in model.operators() if _is_hybrid(op)]:
        raise InputError(
            f"{model.name} is a hybrid model, which TFLM does not run: float activations meet "
            f"integer weights in {list_operators(hybrid)}; quantise it fully, or not at all"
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
    if tensor.data is not None and len(tensor.data) < tensor.nbytes:
        return (
            f"has {len(tensor.data):,} bytes where its shape needs {tensor.nbytes:,}; the file is "
            "damaged, or its weights are sparse or compressed, so export it without that"
        )
    return None


def list_operators(operators: list[tuple[int, Operator]]) -> str:
    """`CONV_2D (operators 0, 2), SVDF (operator 5)`."""
    positions: dict[str, list[str]] = {}
    for subgraph, operator in operators:
        positions.setdefault(operator.type, []).append(operator_position(subgraph, operator))
    return ", ".join(with_positions(name, found) for name, found in positions.items())


def with_positions(name: str, positions: list[str]) -> str:
    return f"{name} (operator{'s' if len(positions) > 1 else ''} {', '.join(positions)})"
