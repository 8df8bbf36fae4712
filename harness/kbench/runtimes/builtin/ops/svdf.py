"""SVDF."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import (
    only_output,
    option,
    require,
    require_input_count,
    require_shape,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.ops._weighted import NO_FACTOR, clamping, state_input, stated_scale
from kbench.runtimes.builtin.quantization import factor, scale, source_scale, stored_zero_point

_BIAS_SCALE_TOLERANCE = 1e-5  # TFLM refuses more


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, 5)
    data, features, times = (required_input(op, position) for position in range(3))
    bias, output = op.input(3), only_output(op)
    require_type(data, "input", "int8", "float32")
    is_float = data.dtype == "float32"
    sum_type = "float32" if is_float else "int32"
    require_type(output, f"output for {data.dtype} input", data.dtype)
    require_type(features, f"weights for {data.dtype} input", data.dtype)
    time_types = ("float32",) if is_float else ("int8", "int16")
    require_type(times, f"time weights for {data.dtype} input", *time_types)
    history = state_input(op, 4, "state", times.dtype)

    require(len(data.shape) == len(times.shape) == 2, "with operands that are not matrices")
    (batches, depth), (filters, memory), rank = data.shape, times.shape, option(op, "rank")
    require(rank > 0 and filters % rank == 0, f"with {filters} filters in groups of {rank}")
    require_shape(features, "weights", (filters, depth))
    require_shape(history, "state", (batches, filters * memory))
    require(history.size, "with an empty state")
    require_shape(output, "output", (batches, filters // rank))
    if bias:
        require_type(bias, f"bias for {data.dtype} input", sum_type)
        require(
            bias.size == filters // rank, f"with {bias.size} biases for {filters // rank} units"
        )
    if bias and not is_float:
        error = abs(stated_scale(bias) - scale(history) * source_scale(times))
        require(
            error < _BIAS_SCALE_TOLERANCE,
            "with a bias whose scale is not the state's times the time weights'",
        )
    args = {
        "input": data,
        "feature_weights": features,
        "time_weights": times,
        "bias": bias,
        "history": history,
        "output": output,
        "rank": rank,
        "input_offset": -stored_zero_point(data),
        "history_zero_point": stored_zero_point(history),
        "output_offset": stored_zero_point(output),
        "to_history": NO_FACTOR if is_float else _factor(data, features, history),
        "to_output": NO_FACTOR if is_float else _factor(history, times, output),
        "activation": op.options.get("fused_activation_function", 0),
        "bounds": clamping(op, output),
        "sums": Scratch(4 * batches * filters),
    }
    return Call("svdf.h", "Svdf", (data.dtype, times.dtype, sum_type), args)


def _factor(source: Tensor, weights: Tensor, result: Tensor) -> dict[str, int]:
    return factor(source_scale(source) * source_scale(weights) / scale(result))


OPERATORS = {"SVDF": prepare}
