"""The activations, and QUANTIZE between integers. From bytes to bytes, each is a table."""

from dataclasses import replace

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._tables import byte_table, sigmoid_segments
from kbench.target.spec import Target

_HEADER = "rvv/unary.h"
_BYTES = ("int8", "uint8")
# The vector kernels that take a reference kernel's arguments.
_WIDER = {
    "QuantizedAbs": "VectorAbs",
    "QuantizedLeakyRelu": "VectorLeakyRelu",
    "QuantizedRelu": "VectorRelu",
    "QuantizedRelu6": "VectorRelu6",
    "Requantize": "VectorRequantize",
}
_CURVES = {"TableLogistic": "VectorLogistic", "TableTanh": "VectorTanh"}


def serves(op: Operator, target: Target) -> bool:
    return target.has_vectors and all(t and t.dtype != "float32" for t in op.inputs)


def unary(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    data, output = given["input"], given["output"]
    args = {"input": data, "output": output, "count": data.size}
    if data.dtype in _BYTES and output.dtype in _BYTES:
        return Call(_HEADER, "VectorLookUp", (), args | {"table": byte_table(reference)})
    if reference.kernel in _CURVES:
        args |= {"multiplier": given["multiplier"], "shift": given["shift"]}
        args["segments"] = sigmoid_segments(given["table"], 0x7FFF)
        return Call(_HEADER, _CURVES[reference.kernel], (), args, struct="VectorSigmoidArgs")
    require(reference.kernel in _WIDER, f"{data.dtype} with no scale has no vector kernel")
    kernel = _WIDER[reference.kernel]
    return replace(reference, header=_HEADER, kernel=kernel, struct=reference.args_type)


OPERATORS = dict.fromkeys(
    ("ABS", "ELU", "HARD_SWISH", "LEAKY_RELU", "LOGISTIC", "QUANTIZE", "RELU", "RELU6", "TANH"),
    unary,
)
