"""ADD and LEAKY_RELU, whose vector kernels take the reference ones' arguments."""

from dataclasses import replace

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call

_KERNELS = {"ADD": "VectorAdd", "LEAKY_RELU": "VectorLeakyRelu"}


def vectorise(op: Operator, reference: Call, _vlen: int) -> Call:
    kernel = _KERNELS[op.type]
    return replace(reference, header="rvv/elementwise.h", kernel=kernel, struct=reference.args_type)


OPERATORS = dict.fromkeys(_KERNELS, vectorise)
