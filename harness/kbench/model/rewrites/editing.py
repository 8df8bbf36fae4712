"""What every rewrite does to a graph. Tensors' indices mean nothing until it is `written`."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from kbench.base.text import plural, printable
from kbench.model import schema
from kbench.model.graph import Array, Model, Operator, Quantization, Subgraph, Tensor
from kbench.model.layer_names import name_of
from kbench.model.writer import write_model

Graphs = Sequence[Subgraph]
_Member = TypeVar("_Member", bound=Hashable)
_MOST_NAMED = 3


@dataclass(frozen=True)
class Edit:
    graphs: Graphs
    change: str


class Groups(Generic[_Member]):
    """Sets that grow by joining, each known by one of its members."""

    def __init__(self) -> None:
        self._parents: dict[_Member, _Member] = {}

    def leader(self, member: _Member) -> _Member:
        while (parent := self._parents.get(member, member)) != member:
            self._parents[member] = self._parents.get(parent, parent)
            member = self._parents[member]
        return member

    def join(self, members: Sequence[_Member]) -> None:
        for member in members[1:]:
            self._parents[self.leader(member)] = self.leader(members[0])


def is_writable(model: Model) -> bool:
    """Whether the writer knows all of it, and every constant is whole."""
    known, types = set(schema.OPERATOR_NAMES.values()), set(schema.TYPE_NAMES.values())
    return all(op.is_custom or op.type in known for _, op in model.operators()) and all(
        t.dtype in types and (t.data is None or t.compression or len(t.data) >= t.nbytes)
        for graph in model.subgraphs
        for t in graph.tensors
    )


def operators(graphs: Graphs) -> Iterator[Operator]:
    return (op for graph in graphs for op in graph.operators)


def operands(op: Operator) -> list[Tensor]:
    return [tensor for tensor in (*op.inputs, *op.outputs) if tensor]


def is_plain_constant(tensor: Tensor | None) -> bool:
    return bool(tensor and tensor.data is not None and tensor.is_numeric and not tensor.compression)


def holding(tensor: Tensor, values: Array, quantization: Quantization | None = None) -> Tensor:
    """A constant that takes the place of another."""
    dtype, data = values.dtype.name, values.tobytes()
    return replace(tensor, dtype=dtype, shape=values.shape, quantization=quantization, data=data)


def readers(graph: Subgraph) -> dict[Tensor, list[Operator]]:
    found: dict[Tensor, list[Operator]] = {}
    for op in graph.operators:
        for tensor in dict.fromkeys(filter(None, op.inputs)):
            found.setdefault(tensor, []).append(op)
    return found


def makers(graph: Subgraph) -> dict[Tensor, Operator]:
    return {tensor: op for op in graph.operators for tensor in op.outputs}


def substituted(graph: Subgraph, new: Mapping[Tensor, Tensor]) -> Subgraph:
    def of(tensors: Iterable[Tensor]) -> tuple[Tensor, ...]:
        return tuple(new.get(tensor, tensor) for tensor in tensors)

    def edited(op: Operator) -> Operator:
        inputs = tuple(tensor and new.get(tensor, tensor) for tensor in op.inputs)
        inner = of(op.intermediates)
        return replace(op, inputs=inputs, outputs=of(op.outputs), intermediates=inner)

    edits = tuple(map(edited, graph.operators))
    return Subgraph(of(graph.tensors), of(graph.inputs), of(graph.outputs), edits)


def without_unread(graph: Subgraph, may_go: Callable[[Operator], bool]) -> Subgraph:
    read: set[Tensor | None] = set(graph.outputs)
    kept = []
    for op in reversed(graph.operators):
        if not may_go(op) or read.intersection(op.outputs):
            kept.append(op)
            read.update(op.inputs)
    return replace(graph, operators=tuple(reversed(kept)))


def written(graphs: Graphs) -> bytes:
    return write_model([_numbered(graph) for graph in graphs])


def _numbered(graph: Subgraph) -> Subgraph:
    used = (t for op in graph.operators for t in (*operands(op), *op.intermediates))
    tensors = tuple(dict.fromkeys((*graph.inputs, *used, *graph.outputs)))
    new = {tensor: replace(tensor, index=index) for index, tensor in enumerate(tensors)}
    return substituted(replace(graph, tensors=tensors), new)


def listed(layers: Sequence[Operator]) -> str:
    """`head, stem, CONV_2D 7 and 4 more layers`, with the most MACs first."""
    ranked = sorted(layers, key=lambda op: -op.macs)
    names = list(dict.fromkeys(printable(name_of(op) or f"{op.type} {op.index}") for op in ranked))
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [plural(len(names) - _MOST_NAMED + 1, "more layer")]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
