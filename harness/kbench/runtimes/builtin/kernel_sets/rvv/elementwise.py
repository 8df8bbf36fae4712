"""ADD, SUB, MUL and RESIZE_BILINEAR, whose vector kernels take the reference ones' arguments."""

from dataclasses import replace

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require

_LONGEST_BILINEAR_ROW = 2**14  # a longer one could have weights that outgrow 16 bits


def arithmetic(op: Operator, reference: Call, _vlen: int) -> Call:
    kernel = f"Vector{op.type.capitalize()}"
    return replace(reference, header="rvv/elementwise.h", kernel=kernel, struct=reference.args_type)


def bilinear(op: Operator, reference: Call, _vlen: int) -> Call:
    require(op.outputs[0].shape[2] <= _LONGEST_BILINEAR_ROW, "its rows are too long")
    header, kernel = "rvv/resize_bilinear.h", "VectorResizeBilinear"
    return replace(reference, header=header, kernel=kernel, struct=reference.args_type)


OPERATORS = {**dict.fromkeys(("ADD", "SUB", "MUL"), arithmetic), "RESIZE_BILINEAR": bilinear}
