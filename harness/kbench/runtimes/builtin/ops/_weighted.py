"""What the operators that sum products of inputs and weights have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbench.model.graph import Array, Operator, Tensor
from kbench.runtimes.builtin.checks import only_output, require, require_type, required_input
from kbench.runtimes.builtin.quantization import (
    activation,
    factor,
    scale,
    scales,
    source_scale,
    stored_zero_point,
)

_INT32_CODE = 2  # in the schema's TensorType
_MAX_WIDE_SHIFT = 7  # a 64-bit sum may be scaled up by less than 2^7
_HYBRID = "with float32 input and {} weights (a hybrid model)"
_UNBOUNDED_ACTIVATIONS = (4, 5)  # TANH and SIGN_BIT, which TFLM's layers leave out

NO_FACTOR = {"multiplier": 0, "shift": 0}  # for floats


def stated_scale(bias: Tensor) -> float:
    return bias.quantization.scales[0] if bias.quantization else 0.0


def sum_factor(real: float, sum_type: str) -> dict[str, int]:
    """The C++ struct `Factor`, for a sum of this type."""
    found = factor(real)
    is_in_reach = sum_type != "int64" or found["shift"] <= _MAX_WIDE_SHIFT
    require(is_in_reach, "with scales that are too far apart")
    return found


def clamping(op: Operator, output: Tensor) -> dict[str, float]:
    """The C++ struct `Bounds`, of a fused activation that need not have any."""
    if op.options.get("fused_activation_function") in _UNBOUNDED_ACTIVATIONS:
        op = replace(op, options={})
    return activation(op, output)


def state_input(op: Operator, position: int, role: str, dtype: str) -> Tensor:
    """An input that the operator updates."""
    state = required_input(op, position)
    require(state.is_variable, f"with a {role} that is not a variable")
    require_type(state, role, dtype)
    return state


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
            require(size >= channels, f"with {size} biases for {channels} channels")

    def oddity(self, are_shapes_usual: bool) -> str:
        """TFLM goes by the output's stored shape, and leaves alone whatever is to spare."""
        has_spare_biases = self.bias and self.bias.size > self.output.shape[-1]
        is_usual = are_shapes_usual and not has_spare_biases
        return "" if is_usual else "shapes that do not follow from each other have no fast kernel"

    def channel_factors(self, channels: int) -> list[float]:
        """What turns each output channel's sum into the output's units.

        TFLM takes the zero point of such weights to be 0, whatever the model says.
        """
        found = scales(self.weights)
        require(len(found) in (1, channels), f"with {len(found)} scales for {channels} channels")
        quantization = self.weights.quantization
        assert quantization
        if len(found) > 1:
            axis, shape = quantization.axis, self.weights.shape
            require(
                0 <= axis < len(shape) and shape[axis] == channels,
                f"with weights quantised along axis {axis}",
            )
        ratios = [source_scale(self.input) * each / scale(self.output) for each in found]
        return ratios * (channels // len(found))

    def args(self, factors: Sequence[float]) -> dict[str, object]:
        """The C++ struct `Layer`."""
        table = [sum_factor(real, self.sum_type) for real in factors]
        return {
            "input": self.input,
            "weights": self.weights,
            "bias": self.bias,
            "output": self.output,
            "input_offset": -stored_zero_point(self.input),
            "output_offset": stored_zero_point(self.output),
            "multipliers": _column(table, "multiplier"),
            "shifts": _column(table, "shift"),
            "bounds": clamping(self.op, self.output),
        }

    def convolution_args(self, channels: int) -> dict[str, object]:
        """`args` for a convolution, which scales by channel and ignores int16 zero points."""
        self.require_bias(channels)
        args = self.args([] if self.is_float else self.channel_factors(channels))
        if self.input.dtype == "int16":
            args |= {"input_offset": 0, "output_offset": 0}
        return args


def _column(table: Sequence[dict[str, int]], key: str) -> Array | None:
    return np.array([row[key] for row in table], np.int32) if table else None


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
