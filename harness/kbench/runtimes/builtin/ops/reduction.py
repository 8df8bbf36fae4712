"""MEAN, SUM, REDUCE_MAX, REDUCE_MIN, REDUCE_ALL, ARG_MAX and ARG_MIN."""

from collections.abc import Sequence
from functools import partial

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import only_output, require, require_type, required_input
from kbench.runtimes.builtin.ops._axes import listed_axes, one_axis, reduced_axes
from kbench.runtimes.builtin.ops._elementwise import (
    ACTIVATION_TYPES,
    kernel_name,
    require_same_units,
)
from kbench.runtimes.builtin.quantization import (
    activation,
    factor,
    fixed_point,
    scale,
    source_scale,
    stored_zero_point,
)

_MAX_FLOAT_AXES = 4  # with more, TFLM's MEAN writes past the end of an array
_ORDERED = ("int8", "float32")


def _tensors(op: Operator, dtypes: Sequence[str], result: str = "") -> tuple[Tensor, Tensor]:
    data, output = required_input(op, 0), only_output(op)
    require_type(data, "input", *dtypes)
    require_type(output, f"output for {data.dtype} input", result or data.dtype)
    return data, output


def _reduce_args(op: Operator, data: Tensor, output: Tensor) -> dict[str, object]:
    axes = reduced_axes(op, data, output)
    return {"input": data, "output": output, "axes": axes, "axis_count": len(axes)}


def _factor(data: Tensor, output: Tensor, divisor: int) -> dict[str, int]:
    """The change of scale over `divisor`. The quotient is rounded down."""
    multiplier, shift = fixed_point(source_scale(data) / scale(output))
    headroom = min(divisor.bit_length() - 1, 31 + shift)
    return {"multiplier": (multiplier << headroom) // divisor, "shift": shift - headroom}


def _mean_args(op: Operator, data: Tensor, output: Tensor) -> dict[str, object]:
    args = _reduce_args(op, data, output)
    terms, is_float = data.size // output.size, data.dtype == "float32"
    sum_offset = -stored_zero_point(data) * terms
    require(abs(sum_offset) < 2**31, "with sums that overflow 32 bits")
    divisor = terms if op.type == "MEAN" else 1
    return args | {
        "sums": None if is_float else Scratch(4 * output.size),
        "sum_offset": sum_offset,
        "output_offset": stored_zero_point(output),
        "factor": factor(0) if is_float else _factor(data, output, divisor),
        "bounds": activation(op, output),
    }


def _float_mean_kernel(op: Operator, data: Tensor) -> str:
    listed = listed_axes(op, data)
    require(len(listed) <= _MAX_FLOAT_AXES, f"with {len(listed)} axes")
    # TFLM takes its shorter way only when the axes are spelt just so.
    is_spatial = len(data.shape) == 4 and sorted(listed) == [1, 2] and op.options.get("keep_dims")
    return "SpatialMean" if is_spatial else "Mean"


def prepare_mean(op: Operator, _model: Model) -> Call:
    data, output = _tensors(op, ACTIVATION_TYPES)
    kernel = _float_mean_kernel(op, data) if data.dtype == "float32" else "QuantizedMean"
    return Call("mean.h", kernel, (data.dtype,), _mean_args(op, data, output), "MeanArgs")


def prepare_sum(op: Operator, _model: Model) -> Call:
    data, output = _tensors(op, ACTIVATION_TYPES)
    types = (data.dtype,)
    if data.dtype == "float32":
        return Call("reduce.h", "ReduceSum", types, _reduce_args(op, data, output), "ReduceArgs")
    return Call("reduce.h", "QuantizedReduceSum", types, _mean_args(op, data, output), "MeanArgs")


def prepare_fold(dtypes: Sequence[str], op: Operator, _model: Model) -> Call:
    data, output = _tensors(op, dtypes)
    if data.dtype == "int8":
        require_same_units(data, output)
    args = _reduce_args(op, data, output)
    return Call("reduce.h", kernel_name(op), (data.dtype,), args, "ReduceArgs")


def prepare_arg_extreme(op: Operator, _model: Model) -> Call:
    data, output = _tensors(op, _ORDERED, "int32")
    axis = one_axis(op, data)
    reduced_axes(op, data, output)
    args = {"input": data, "output": output, "axis": axis}
    return Call("arg_extreme.h", kernel_name(op), (data.dtype,), args, "ArgExtremeArgs")


OPERATORS = {
    "MEAN": prepare_mean,
    "SUM": prepare_sum,
    **dict.fromkeys(("REDUCE_MAX", "REDUCE_MIN"), partial(prepare_fold, _ORDERED)),
    "REDUCE_ALL": partial(prepare_fold, ("bool",)),
    **dict.fromkeys(("ARG_MAX", "ARG_MIN"), prepare_arg_extreme),
}
