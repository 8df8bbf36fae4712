"""The float operators whose fast kernels take the reference ones' arguments."""

from dataclasses import replace

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.kernel_sets.rvv._float_walks import is_float_on_float_unit

serves = is_float_on_float_unit
_BINARY = ("ADD", "SUB", "MUL", "PRELU")
_ACTIVATIONS = ("RELU", "RELU6", "LEAKY_RELU", "HARD_SWISH", "ELU", "LOGISTIC", "TANH", "SOFTMAX")


def tune(_op: Operator, reference: Call, _vlen: int) -> Call:
    header, kernel = "rvv/float_elementwise.h", f"Float{reference.kernel}"
    return replace(reference, header=header, kernel=kernel, struct=reference.args_type)


OPERATORS = dict.fromkeys((*_BINARY, *_ACTIVATIONS), tune)
