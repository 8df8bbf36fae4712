"""Prepares every operator of a model, or lists all that cannot run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from kbench.base.errors import InputError
from kbench.model.graph import Model, Operator, Subgraph, Tensor
from kbench.model.schema import OPERATOR_NAMES
from kbench.runtimes.builtin.call import MAX_RANK, Call, Unsupported, Variable
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.expansion import prepare_expanded
from kbench.runtimes.builtin.folding import Folder
from kbench.runtimes.builtin.ops import preparers
from kbench.runtimes.builtin.refusal import Refused, refusal

VariableName = tuple[str, str]


@dataclass(frozen=True)
class Program:
    """A model as calls."""

    model: Model
    calls: Mapping[Operator, Call]
    handles: Mapping[Tensor, VariableName]  # the variable that each handle stands for
    variable_bytes: Mapping[VariableName, int]


def arguments(value: object) -> Iterator[object]:
    """The leaves of a call's nested arguments."""
    if isinstance(value, Call):
        value = [step.args for step in value.steps]
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from arguments(item)
    else:
        yield value


def extra_tensors(call: Call, op: Operator) -> list[Tensor]:
    """The tensors that were made for a call, from those of the model."""
    if op.callees:  # it names those of other subgraphs
        return []
    named = dict.fromkeys(value for value in arguments(call) if isinstance(value, Tensor))
    own = {*op.inputs, *op.outputs}
    return [tensor for tensor in named if tensor not in own]


def _handovers(model: Model) -> Iterator[tuple[Tensor | None, Tensor]]:
    """Each tensor that an IF or a WHILE copies, with the one that it is copied to."""
    for _, op in model.operators():
        inputs = op.inputs[1:] if op.type == "IF" else op.inputs
        for index in op.callees:
            yield from zip(inputs, model.subgraphs[index].inputs, strict=False)
            if op.type == "IF" or index == op.callees[-1]:
                yield from zip(model.subgraphs[index].outputs, op.outputs, strict=False)
        if op.type == "WHILE":
            yield from zip(inputs, op.outputs, strict=False)
            for index in op.callees:
                yield from zip(op.outputs, model.subgraphs[index].inputs, strict=False)


def _handles(model: Model) -> dict[Tensor, VariableName]:
    """A handle that stands now for one variable and now for another is left out."""
    targets: dict[Tensor | None, list[Tensor]] = {}
    for source, target in _handovers(model):
        targets.setdefault(source, []).append(target)
    made = {
        tensor: op.variable_name
        for _, op in model.operators()
        if op.type == "VAR_HANDLE"
        for tensor in op.outputs
    }
    names: dict[Tensor, set[VariableName]] = {}
    pending = list(made.items())
    while pending:
        tensor, name = pending.pop()
        if name not in (known := names.setdefault(tensor, set())) and len(known) < 2:
            known.add(name)
            pending += [(target, name) for target in targets.get(tensor, ())]
    return {tensor: min(known) for tensor, known in names.items() if len(known) == 1}


def prepare(model: Model) -> Program:
    program, refused = _prepare_each(model)
    if refused:
        raise refusal(model, refused)
    return _checked(program)


def prepare_what_can_run(model: Model) -> tuple[Program, list[Refused]]:
    """For a runtime that has other kernels for the rest."""
    program, refused = _prepare_each(model)
    return _checked(program), refused


def _checked(program: Program) -> Program:
    for graph in program.model.subgraphs:
        _check_flow(program.model, graph)
    return program


def _prepare_each(model: Model) -> tuple[Program, list[Refused]]:
    handles, folder = _handles(model), Folder()
    variable_bytes: dict[VariableName, int] = {}
    calls: dict[Operator, Call] = {}
    refused: list[Refused] = []
    for subgraph, op in model.operators():
        try:
            calls[op] = _prepare_one(op, model, folder)
            for variable in arguments(calls[op].args):
                if isinstance(variable, Variable):
                    require(
                        variable.handle in handles, "with a handle that no one VAR_HANDLE makes"
                    )
                    known = variable_bytes.setdefault(handles[variable.handle], variable.nbytes)
                    require(known == variable.nbytes, "with a variable that changes its size")
        except Unsupported as reason:
            refused.append(Refused(subgraph, op, str(reason)))
    return Program(model, calls, handles, variable_bytes), refused


def _prepare_one(op: Operator, model: Model, folder: Folder) -> Call:
    is_known = op.type in preparers() and op.is_custom != (op.type in OPERATOR_NAMES.values())
    require(is_known, "as a custom operator" if op.is_custom else "")
    for tensor in filter(None, (*op.inputs, *op.outputs)):
        require(len(tensor.shape) <= MAX_RANK, f"with a tensor of rank {len(tensor.shape)}")
        require(max(tensor.shape, default=0) < 2**31 > tensor.size, "with too large a tensor")
    return prepare_expanded(partial(folder.prepare, preparers()[op.type]), op, model)


def _check_flow(model: Model, graph: Subgraph) -> None:
    """The arena plan relies on each tensor being written once, before it is read."""
    ready = {tensor for tensor in graph.tensors if tensor.data is not None or tensor.is_variable}

    def fail(tensor: Tensor, problem: str) -> InputError:
        return InputError(
            f"tensor {tensor.name!r} of model {model.name} is {problem}; export the model again"
        )

    def write(tensors: tuple[Tensor, ...]) -> None:
        for tensor in tensors:
            if tensor in ready:
                raise fail(tensor, "given its value twice")
            ready.add(tensor)

    def read(tensors: tuple[Tensor | None, ...]) -> None:
        for tensor in tensors:
            if tensor and tensor.nbytes and tensor not in ready:
                raise fail(tensor, "read before anything writes it")

    write(graph.inputs)
    for op in graph.operators:
        read(op.inputs)
        write(tuple(t for t in op.outputs if t.data is not None or not t.is_variable))
    read(graph.outputs)
