"""LOGISTIC, from a table."""

from collections.abc import Mapping
from typing import Any

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._tables import byte_table, sigmoid_segments

_HEADER = "kelvin/logistic.h"
_BLOCK_BYTES = 128 * 4


def logistic(_op: Operator, reference: Call) -> Call:
    given: Mapping[str, Any] = reference.args
    data = given["input"]
    require(data.dtype != "float32", "float32 has no Kelvin kernel")
    args = {"input": data, "output": given["output"], "count": data.size}
    if data.dtype == "int8":
        args["table"] = byte_table(reference)
        return Call(_HEADER, "KelvinLookUp", reference.types, args)
    args |= {
        "multiplier": given["multiplier"],
        "shift": given["shift"],
        "segments": sigmoid_segments(given["table"], 2 * 0x3FFF),
        "scratch": Scratch(_BLOCK_BYTES),
    }
    return Call(_HEADER, "KelvinLogistic", reference.types, args)


OPERATORS = {"LOGISTIC": logistic}
