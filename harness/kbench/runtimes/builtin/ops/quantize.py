"""QUANTIZE and DEQUANTIZE."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_type
from kbench.runtimes.builtin.ops._elementwise import unary_tensors, zero_offsets
from kbench.runtimes.builtin.quantization import (
    factor,
    scale,
    scales,
    source_scale,
    stored_zero_point,
)

# For each input type, the output types that TFLM quantises it to.
_OUTPUT_TYPES = {
    "float32": ("int8", "int16"),
    "int8": ("int8", "uint8", "int16", "int32"),
    "uint8": ("int8",),
    "int16": ("int8", "int16", "int32"),
    "int32": ("int8", "int16"),
}
# Type pairs that can mean the same numbers, and how far the zero point then moves.
_SIGN_FLIPS = {("int8", "uint8"): 128, ("uint8", "int8"): -128}


def prepare_quantize(op: Operator, _model: Model) -> Call:
    data, output = unary_tensors(op)
    require_type(data, "input", *_OUTPUT_TYPES)
    require_type(output, f"output for {data.dtype} input", *_OUTPUT_TYPES[data.dtype])
    require(len(scales(output)) == 1, "with a scale for each channel")
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        args |= {"scale": scale(output), "zero_point": stored_zero_point(output)}
        return Call("quantize.h", "Quantize", (output.dtype,), args, struct="AffineArgs")
    types = (data.dtype, output.dtype)
    moved = stored_zero_point(output) - stored_zero_point(data)
    if source_scale(data) == scale(output) and moved == _SIGN_FLIPS.get(types):
        return Call("quantize.h", "FlipSign", types, args, struct="UnaryArgs")
    args |= {
        **zero_offsets(data, output),
        "factor": factor(source_scale(data) / scale(output)),
    }
    return Call("quantize.h", "Requantize", types, args)


def prepare_dequantize(op: Operator, _model: Model) -> Call:
    data, output = unary_tensors(op)
    require_type(data, "input", "int8", "uint8", "int16")
    require_type(output, "output", "float32")
    args = {
        "input": data,
        "output": output,
        "scale": source_scale(data),
        "zero_point": stored_zero_point(data),
    }
    return Call("quantize.h", "Dequantize", (data.dtype,), args, struct="AffineArgs")


OPERATORS = {"QUANTIZE": prepare_quantize, "DEQUANTIZE": prepare_dequantize}
