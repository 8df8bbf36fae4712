"""UNIDIRECTIONAL_SEQUENCE_LSTM, in the plain form that TFLM runs: four gates and nothing more."""

import math

import numpy as np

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
from kbench.runtimes.builtin.ops._curves import SIGMOID_STEPS_PER_UNIT, sigmoid_table
from kbench.runtimes.builtin.ops._weighted import NO_FACTOR, state_input, sum_factor
from kbench.runtimes.builtin.quantization import (
    activation,
    factor,
    scale,
    source_scale,
    stored_zero_point,
)

_INPUTS = 24
GATES = ("admit", "forget", "candidate", "emit")
# The position of each group's first tensor. They come in the order of the gates.
_INPUT_WEIGHTS, _HIDDEN_WEIGHTS, _BIASES = 1, 5, 12
_HIDDEN, _CELL = 18, 19
_EXTRAS = {"peepholes": (9, 10, 11), "a projection": (16, 17), "layer norms": (20, 21, 22, 23)}
_TANH = 4  # in the schema's ActivationFunctionType
_PLAIN = Operator(0, "", (), ())  # has no fused activation, so its bounds are those of a type
_GATE_STEP, _CURVE_STEP = 2.0**-12, 2.0**-15
# The types of the weights, the sums and the cell, by the input's.
_TYPES = {
    "float32": ("float32", "float32", "float32"),
    "int8": ("int8", "int32", "int16"),
    "int16": ("int8", "int64", "int16"),
}


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, _INPUTS)
    for extra, positions in _EXTRAS.items():
        require(not any(map(op.input, positions)), f"with {extra}, which TFLM lacks too")
    require(op.input(_INPUT_WEIGHTS), "with no input gate, which TFLM needs too")
    data, output = required_input(op, 0), only_output(op)
    require_type(data, "input", *_TYPES)
    require_type(output, f"output for {data.dtype} input", data.dtype)
    require(len(data.shape) == 3, f"with input of rank {len(data.shape)}")
    hidden = state_input(op, _HIDDEN, "hidden state", data.dtype)
    cell = state_input(op, _CELL, "cell state", _TYPES[data.dtype][2])
    require(len(hidden.shape) > 1, f"with a hidden state of rank {len(hidden.shape)}")
    (outer, inner, depth), units = data.shape, hidden.shape[1]
    sequences, steps, rows = (
        (1, outer, inner) if op.options.get("time_major") else (outer, inner, 1)
    )
    require(
        hidden.size == cell.size == sequences * rows * units,
        "with a state that does not fit the batch",
    )
    require_shape(output, "output", (outer, inner, units))
    args: dict[str, object] = {"input": data, "hidden": hidden, "cell": cell, "output": output}
    args |= {"sequences": sequences, "steps": steps, "rows": rows, "depth": depth, "units": units}
    for n, gate in enumerate(GATES):
        weights, bias = required_input(op, _INPUT_WEIGHTS + n), required_input(op, _BIASES + n)
        args[gate] = {
            "of_input": _layer(data, weights, bias, (units, depth)),
            "of_hidden": _layer(
                hidden, required_input(op, _HIDDEN_WEIGHTS + n), None, (units,) * 2
            ),
        }
    args |= _scalings(hidden, cell)
    args["has_tanh"] = option(op, "fused_activation_function") == _TANH
    args |= _clipping(op, cell) | _cell_curve(cell)
    args["work"] = Scratch(3 * rows * units * np.dtype(cell.dtype).itemsize)
    return Call("lstm.h", "Lstm", (data.dtype, *_TYPES[data.dtype]), args)


def _layer(
    source: Tensor, weights: Tensor, bias: Tensor | None, shape: tuple[int, int]
) -> dict[str, object]:
    """The C++ struct `GateLayer`."""
    weight_type, sum_type, _ = _TYPES[source.dtype]
    require_type(weights, f"weights for {source.dtype} input", weight_type)
    require_shape(weights, "weights", shape)
    if bias:
        require_type(bias, f"bias for {source.dtype} input", sum_type)
        require_shape(bias, "bias", shape[:1])
    scaling = NO_FACTOR
    if source.dtype != "float32":
        scaling = sum_factor(source_scale(source) * source_scale(weights) / _GATE_STEP, sum_type)
        assert weights.quantization
        require(
            len(weights.quantization.scales) == 1,
            "with a scale for each unit, which TFLM does not heed",
        )
    return {
        "weights": weights,
        "bias": bias,
        "input_offset": -stored_zero_point(source),
        "weight_offset": -stored_zero_point(weights),
        "factor": scaling,
    }


def _scalings(hidden: Tensor, cell: Tensor) -> dict[str, object]:
    def scaling(result: Tensor, factors_step: float, offset: int = 0) -> dict[str, object]:
        found = NO_FACTOR if result.dtype == "float32" else factor(factors_step / scale(result))
        return {"factor": found, "offset": offset, "bounds": activation(_PLAIN, result)}

    cell_step = 1.0 if cell.dtype == "float32" else scale(cell)
    return {
        "to_gate": scaling(cell, 0.0),
        "kept": scaling(cell, _CURVE_STEP * cell_step),
        "admitted": scaling(cell, _CURVE_STEP**2),
        "emitted": scaling(hidden, _CURVE_STEP**2, stored_zero_point(hidden)),
    }


def _clipping(op: Operator, cell: Tensor) -> dict[str, object]:
    real = op.options.get("cell_clip", 0.0)
    is_stored = real > 0 and cell.dtype != "float32"
    steps = int(min(real / scale(cell), 2**15 - 1)) if is_stored else 0
    bounds = {"min": -steps, "max": steps, "real_min": -real, "real_max": real}
    return {"is_clipped": real > 0, "cell_bounds": bounds}


def _cell_curve(cell: Tensor) -> dict[str, object]:
    """From the cell's steps, taken to be the nearest power of two, to positions in the table."""
    if cell.dtype == "float32":
        return {"cell_multiplier": 0, "cell_shift": 0, "table": None}
    doublings = round(math.log2(scale(cell) / _GATE_STEP))
    require(-31 <= doublings <= 14, f"with a cell state whose scale is {scale(cell):g}")
    positions = int(_GATE_STEP * SIGMOID_STEPS_PER_UNIT * 2**9)
    return {
        "cell_multiplier": positions << max(doublings, 0),
        "cell_shift": max(-doublings, 0),
        "table": sigmoid_table(),
    }


OPERATORS = {"UNIDIRECTIONAL_SEQUENCE_LSTM": prepare}
