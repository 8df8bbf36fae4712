"""The functions that come from tables: LOGISTIC, TANH, SOFTMAX and others of int8."""

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Arguments, Call, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._tables import (
    byte_table,
    sigmoid_segments,
    softmax_weights,
)
from kbench.runtimes.builtin.kernel_sets.kelvin._blocks import (
    WORD_BLOCK_BYTES,
    each_element,
    scaling,
)
from kbench.runtimes.builtin.kernel_sets.kelvin._tiles import scratch_allowance

_HEADER = "kelvin/curves.h"
# Shorter rows are quicker from a table, and longer ones could overflow a lane's sum.
_LONG_ROWS = range(40, 2**14)


def sigmoid_curve(is_tanh: bool, given: Arguments, scratch: Scratch) -> dict[str, object]:
    """The C++ struct `Sigmoid`, from the fields of a TableSigmoidArgs."""
    return {
        "is_tanh": is_tanh,
        "multiplier": given["multiplier"],
        "shift": given["shift"],
        "segments": sigmoid_segments(given["table"], 0x7FFF if is_tanh else 2 * 0x3FFF),
        "scratch": scratch,
    }


def look_up(_op: Operator, reference: Call) -> Call:
    [dtype] = reference.types
    require(dtype == "int8", f"{dtype} has no Kelvin kernel")
    args = each_element(reference.args) | {"table": byte_table(reference)}
    return Call(_HEADER, "KelvinLookUp", reference.types, args)


def sigmoid(op: Operator, reference: Call) -> Call:
    if reference.types != ("int16",):
        return look_up(op, reference)
    curve = sigmoid_curve(op.type == "TANH", reference.args, Scratch(WORD_BLOCK_BYTES))
    args = each_element(reference.args) | {"curve": curve}
    return Call(_HEADER, "KelvinSigmoid", reference.types, args)


def softmax(_op: Operator, reference: Call) -> Call:
    given = reference.args
    dtype = given["input"].dtype
    require(dtype != "float32", "float32 has no Kelvin kernel")
    length, allowance = given["input"].shape[-1], scratch_allowance(given["input"], given["output"])
    if dtype == "int8" and length in _LONG_ROWS and 4 * length <= allowance:
        long = {"softmax": given, "scratch": Scratch(4 * length)}
        return Call("kelvin/long_softmax.h", "KelvinLongSoftmax", reference.types[1:], long)
    if dtype == "int8":
        weights = softmax_weights(given).astype(np.uint32)
        args = {"input": given["input"], "output": given["output"]}
        args["weights"] = np.pad(weights, (0, 256 - len(weights)))
        return Call("kelvin/softmax.h", "KelvinSoftmax", reference.types[1:], args)
    knots = given["exp_table"].astype(np.int32)
    args = {
        "softmax": {**given, "exp_table": None},
        "scaling": scaling(given["factor"]),
        "segments": np.diff(knots) << 16 | knots[:-1],
        "scratch": Scratch(WORD_BLOCK_BYTES),
    }
    return Call("kelvin/softmax.h", "KelvinTableSoftmax", reference.types, args)


OPERATORS = {
    **dict.fromkeys(("LOGISTIC", "TANH"), sigmoid),
    **dict.fromkeys(("ABS", "ELU", "HARD_SWISH"), look_up),
    "SOFTMAX": softmax,
}
