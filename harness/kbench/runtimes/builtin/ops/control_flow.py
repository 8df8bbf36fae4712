"""IF and WHILE."""

from collections.abc import Sequence

import numpy as np

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Callee
from kbench.runtimes.builtin.checks import require, require_type, required_input

_FLAG = ("uint8",)  # a bool's byte, which an input file may set to anything


def _bundle(tensors: Sequence[Tensor]) -> dict[str, object]:
    sizes = np.array([tensor.nbytes for tensor in tensors], np.int32)
    return {"tensors": tuple(tensors), "bytes": sizes, "count": len(tensors)}


def _subroutine(model: Model, index: int) -> dict[str, object]:
    graph = model.subgraphs[index]
    ends = {"inputs": _bundle(graph.inputs), "outputs": _bundle(graph.outputs)}
    return {"graph": Callee(index), **ends}


def _inputs(op: Operator, first: int) -> list[Tensor]:
    return [required_input(op, position) for position in range(first, len(op.inputs))]


def _require_handover(given: Sequence[Tensor], taken: Sequence[Tensor]) -> None:
    require(len(given) == len(taken), f"with {len(given)} values for {len(taken)} tensors")
    for source, target in zip(given, taken, strict=True):
        require(source.nbytes == target.nbytes, "with a value that changes its size")
        require(source.nbytes < 2**31, "with too large a tensor")


def _require_flag(tensor: Tensor) -> None:
    require_type(tensor, "condition", "bool")
    require(tensor.size == 1, f"with a condition of {tensor.size} elements")


def prepare_if(op: Operator, model: Model) -> Call:
    condition, inputs = required_input(op, 0), _inputs(op, 1)
    _require_flag(condition)
    for index in op.callees:
        _require_handover(inputs, model.subgraphs[index].inputs)
        _require_handover(model.subgraphs[index].outputs, op.outputs)
    args = {
        "condition": condition,
        "inputs": _bundle(inputs),
        "outputs": _bundle(op.outputs),
        "then_branch": _subroutine(model, op.callees[0]),
        "else_branch": _subroutine(model, op.callees[1]),
    }
    return Call("control_flow.h", "If", _FLAG, args)


def prepare_while(op: Operator, model: Model) -> Call:
    inputs = _inputs(op, 0)
    condition, body = (model.subgraphs[index] for index in op.callees)
    require(condition.outputs, "with a condition that has no output")
    _require_flag(condition.outputs[0])
    for tensors in (op.outputs, condition.inputs, body.inputs, body.outputs):
        _require_handover(inputs, tensors)
    args = {
        "inputs": _bundle(inputs),
        "outputs": _bundle(op.outputs),
        "condition": _subroutine(model, op.callees[0]),
        "body": _subroutine(model, op.callees[1]),
    }
    return Call("control_flow.h", "While", _FLAG, args)


OPERATORS = {"IF": prepare_if, "WHILE": prepare_while}
