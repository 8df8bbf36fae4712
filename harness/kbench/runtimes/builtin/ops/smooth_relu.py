"""ELU and HARD_SWISH."""

import numpy as np

from kbench.model.graph import Array, Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._elementwise import same_type_tensors, single, zero_offsets
from kbench.runtimes.builtin.quantization import (
    fixed_point,
    round_away,
    scale,
    source_scale,
    stored_zero_point,
)

_HEADER = "smooth_relu.h"


def _elu_table(data: Tensor, output: Tensor) -> Array:
    """The output for each input byte. Float32 and every rounding here decide the last bit."""
    steps = np.arange(256, dtype=np.uint8).view(np.int8).astype(int) - stored_zero_point(data)
    with np.errstate(all="ignore"):
        real = steps.astype(np.float32) * np.float32(source_scale(data))
        curve = np.where(real < 0, np.exp(real.astype(np.float64)).astype(np.float32) - 1, real)
        scaled = np.clip(np.nan_to_num(curve * (1 / np.float32(scale(output)))), -256, 256)
    stored = [round_away(value) + stored_zero_point(output) for value in scaled.tolist()]
    table: Array = np.clip(stored, -128, 127).astype(np.int8)
    return table


def prepare_elu(op: Operator, _model: Model) -> Call:
    data, output = same_type_tensors(op, "int8", "float32")
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call(_HEADER, "Elu", (data.dtype,), args, struct="UnaryArgs")
    return Call(_HEADER, "TableElu", (data.dtype,), args | {"table": _elu_table(data, output)})


def _short_factor(real: float) -> dict[str, int]:
    """The C++ struct `Factor`, with its multiplier rounded to Q15."""
    multiplier, shift = fixed_point(single(real))
    return {"multiplier": min((multiplier + 2**15) >> 16, 2**15 - 1), "shift": shift}


def prepare_hard_swish(op: Operator, _model: Model) -> Call:
    data, output = same_type_tensors(op, "int8", "float32")
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call(_HEADER, "HardSwish", (data.dtype,), args, struct="UnaryArgs")
    step = source_scale(data) / 2**7
    to_output = _short_factor(step / scale(output))
    require(to_output["shift"] <= 0, "with scales that are too far apart")
    args |= zero_offsets(data, output)
    args |= {"factor": to_output, "gate_factor": _short_factor(step * 2**15 / 3)}
    return Call(_HEADER, "QuantizedHardSwish", (data.dtype,), args)


OPERATORS = {"ELU": prepare_elu, "HARD_SWISH": prepare_hard_swish}
