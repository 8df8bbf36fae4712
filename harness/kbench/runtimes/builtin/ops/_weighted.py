"""What the operators that sum products of inputs and weights have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbench.model.graph import Array, Operator, Tensor
from kbench.runtimes.builtin.checks import only_output, require, require_type, required_input
from kbench.runtimes.builtin.quantization import (
    activation,
    fixed_point,
    scale,
    scales,
    stored_zero_point,
)

_INT32_CODE = 2  # in the schema's TensorType
_MAX_WIDE_SHIFT = 7  # a 64-bit sum may be scaled up by less than 2^7
_HYBRID = "with float32 input and {} weights (a hybrid model)"


@dataclass(frozen=True)
class Layer:
    """The operands of one such operator, whose types are known to go together."""

    op: Operator
    input: Tensor
    weights: Tensor
    bias: Tensor | None
    output: Tensor
    sum_type: str

    @property
    def is_float(self) -> bool:
        return self.input.dtype == "float32"

    @property
    def types(self) -> tuple[str, ...]:
        return self.input.dtype, self.weights.dtype, self.sum_type

    def require_bias(self, channels: int) -> None:
        if self.bias:
            size = self.bias.size
            require(size == channels, f"with {size} biases for {channels} channels")

    def channel_factors(self, channels: int) -> list[float]:
        """What turns each output channel's sum into the output's units."""
        found = scales(self.weights)
        require(len(found) in (1, channels), f"with {len(found)} scales for {channels} channels")
        quantization = self.weights.quantization
        assert quantization
        require(not any(quantization.zero_points), "with weights that have a zero point")
        if len(found) > 1:
            axis, shape = quantization.axis, self.weights.shape
            require(
                0 <= axis < len(shape) and shape[axis] == channels,
                f"with weights quantised along axis {axis}",
            )
        ratios = [scale(self.input) * each / scale(self.output) for each in found]
        return ratios * (channels // len(found))

    def args(self, factors: Sequence[float]) -> dict[str, object]:
        """The C++ struct `Layer`."""
        table = [fixed_point(real) for real in factors]
        if self.sum_type == "int64":
            require(
                all(shift <= _MAX_WIDE_SHIFT for _, shift in table),
                "with scales that are too far apart",
            )
        return {
            "input": self.input,
            "weights": self.weights,
            "bias": self.bias,
            "output": self.output,
            "input_offset": -stored_zero_point(self.input),
            "output_offset": stored_zero_point(self.output),
            "multipliers": _column(table, 0),
            "shifts": _column(table, 1),
            "bounds": activation(self.op, self.output),
        }

    def convolution_args(self, channels: int) -> dict[str, object]:
        """`args` for a convolution, which scales by channel and ignores int16 zero points."""
        self.require_bias(channels)
        if self.input.dtype == "int16":
            require(
                stored_zero_point(self.input) == stored_zero_point(self.output) == 0,
                "with an int16 tensor that has a zero point",
            )
        return self.args([] if self.is_float else self.channel_factors(channels))


def _column(table: Sequence[tuple[int, int]], index: int) -> Array | None:
    return np.array([row[index] for row in table], np.int32) if table else None


def read_layer(op: Operator, int16_biases: Sequence[str], data_at: int = 0) -> Layer:
    """The weights are input 1. The bias follows both them and the data, if there is one.

    `int16_biases` are the types of bias that the operator takes with int16 data.
    """
    bias_at = max(data_at, 1) + 1
    require(len(op.inputs) <= bias_at + 1, f"with {len(op.inputs)} inputs")
    data, weights, bias = required_input(op, data_at), required_input(op, 1), op.input(bias_at)
    output = only_output(op)
    require_type(data, "input", "int8", "int16", "float32")
    require_type(output, f"output for {data.dtype} input", data.dtype)
    if data.dtype == "float32":
        require(weights.dtype not in ("int4", "int8", "uint8"), _HYBRID.format(weights.dtype))
    require_type(weights, "weights", "float32" if data.dtype == "float32" else "int8")

    if data.dtype == "int16":
        bias_types = int16_biases
        declared_narrow = op.options.get("quantized_bias_type") == _INT32_CODE
        is_narrow = bias.dtype == "int32" if bias else declared_narrow
        sum_type = "int32" if is_narrow and "int32" in bias_types else "int64"
    else:
        sum_type = "int32" if data.dtype == "int8" else "float32"
        bias_types = [sum_type]
    if bias:
        require_type(bias, f"bias for {data.dtype} input", *bias_types)
    return Layer(op, data, weights, bias, output, sum_type)
