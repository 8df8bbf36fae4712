"""MEAN."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import MAX_RANK, Call, Scratch
from kbench.runtimes.builtin.checks import (
    constant_integers,
    only_output,
    require,
    require_shape,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.quantization import activation, fixed_point, scale, stored_zero_point

_MAX_FLOAT_AXES = 4  # with more, TFLM writes past the end of an array


def _listed_axes(op: Operator, data: Tensor) -> list[int]:
    tensor, rank = required_input(op, 1), len(data.shape)
    require_type(tensor, "axes", "int32")
    listed = [int(axis) for axis in constant_integers(tensor, "axes").flat]
    require(all(-rank <= axis < rank for axis in listed), "with an axis out of range")
    require(data.dtype != "float32" or len(listed) <= _MAX_FLOAT_AXES, f"with {len(listed)} axes")
    return listed


def _kernel(data: Tensor, output: Tensor, listed: list[int]) -> str:
    if data.dtype != "float32":
        return "QuantizedMean"
    # TFLM takes its shorter way only when the axes are spelt just so.
    is_spatial = len(data.shape) == len(output.shape) == 4 and sorted(listed) == [1, 2]
    return "SpatialMean" if is_spatial else "Mean"


def _factor(data: Tensor, output: Tensor) -> dict[str, int]:
    """The change of scale, divided by the number of terms. The quotient is rounded down."""
    terms = data.size // output.size
    multiplier, shift = fixed_point(scale(data) / scale(output))
    headroom = min(terms.bit_length() - 1, 31 + shift)
    return {"multiplier": (multiplier << headroom) // terms, "shift": shift - headroom}


def prepare(op: Operator, _model: Model) -> Call:
    data, output = required_input(op, 0), only_output(op)
    require(len(op.inputs) == 2, f"with {len(op.inputs)} inputs")
    require_type(data, "input", "int8", "int16", "float32")
    require_type(output, f"output for {data.dtype} input", data.dtype)
    require(len(data.shape) <= MAX_RANK, f"with input of rank {len(data.shape)}")
    require(data.size > 0, "with empty input")
    listed = _listed_axes(op, data)
    axes = sorted({axis % len(data.shape) for axis in listed})
    keep_dims = op.options.get("keep_dims", False)
    shape = [
        1 if axis in axes else extent
        for axis, extent in enumerate(data.shape)
        if keep_dims or axis not in axes
    ]
    # Converters store a scalar result as [] or as [1].
    require_shape(output, "output", shape or (1,) * len(output.shape))
    sum_offset = -stored_zero_point(data) * (data.size // output.size)
    require(abs(sum_offset) < 2**31, "with sums that overflow 32 bits")
    is_float = data.dtype == "float32"
    args = {
        "input": data,
        "output": output,
        "axes": axes,
        "axis_count": len(axes),
        "sums": None if is_float else Scratch(4 * output.size),
        "sum_offset": sum_offset,
        "output_offset": stored_zero_point(output),
        "factor": {"multiplier": 0, "shift": 0} if is_float else _factor(data, output),
        "bounds": activation(op, output),
    }
    return Call("mean.h", _kernel(data, output, listed), (data.dtype,), args, "MeanArgs")


OPERATORS = {"MEAN": prepare}
