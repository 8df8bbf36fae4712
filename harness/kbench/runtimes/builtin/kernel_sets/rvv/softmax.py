"""SOFTMAX."""

from dataclasses import replace

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.kernel_sets._tables import softmax_weights

_HEADER = "rvv/softmax.h"


def softmax(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    if given["input"].dtype == "int16":
        struct = reference.args_type
        return replace(reference, header=_HEADER, kernel="VectorTableSoftmax", struct=struct)
    weights = softmax_weights(given)
    args = {"input": given["input"], "output": given["output"], "weights": weights}
    return Call(_HEADER, "VectorSoftmax", reference.types[1:], args | {"last": len(weights) - 1})


OPERATORS = {"SOFTMAX": softmax}
