"""PRELU."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require_input_count,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.ops._broadcast import offsets, operands
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.quantization import factor, scale, source_scale


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    data, slopes, output = required_input(op, 0), required_input(op, 1), only_output(op)
    require_type(data, "input", *ACTIVATION_TYPES)
    require_type(output, f"output for {data.dtype} input", data.dtype)
    is_float = data.dtype == "float32"
    require_type(slopes, f"slopes for {data.dtype} input", "float32" if is_float else "int8")
    args: dict[str, object] = {"operands": operands(data, slopes, output)}
    if is_float:
        return Call("prelu.h", "Prelu", (data.dtype,), args, struct="BinaryArgs")
    args |= {
        "offsets": offsets(data, slopes, output),
        "factor": factor(source_scale(data) / scale(output)),
        "leak_factor": factor(source_scale(data) * source_scale(slopes) / scale(output)),
    }
    return Call("prelu.h", "QuantizedPrelu", (data.dtype,), args)


OPERATORS = {"PRELU": prepare}
