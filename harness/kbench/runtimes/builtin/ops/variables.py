"""CALL_ONCE and the operators on resource variables."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import C_TYPES, Call, Callee, State, Variable
from kbench.runtimes.builtin.checks import only_output, require, require_type, required_input

_HEADER = "variables.h"


def call_once(op: Operator, model: Model) -> Call:
    require(not model.subgraphs[op.callees[0]].inputs, "with a subgraph that takes inputs")
    return Call(_HEADER, "CallOnce", ("bool",), {"graph": Callee(op.callees[0]), "done": State(1)})


def var_handle(op: Operator, _model: Model) -> Call:
    only_output(op)
    return Call(_HEADER, "VarHandle", (), {})


def _access(kernel: str, op: Operator, value: Tensor) -> Call:
    require_type(value, "value", *C_TYPES)
    args = {"variable": Variable(required_input(op, 0), value.nbytes), "value": value}
    return Call(_HEADER, kernel, (value.dtype,), args, struct="VariableArgs")


OPERATORS = {
    "CALL_ONCE": call_once,
    "VAR_HANDLE": var_handle,
    "READ_VARIABLE": lambda op, _: _access("ReadVariable", op, only_output(op)),
    "ASSIGN_VARIABLE": lambda op, _: _access("AssignVariable", op, required_input(op, 1)),
}
