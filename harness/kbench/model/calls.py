"""The subgraphs that some operators can reach."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kbench.model.graph import Operator, Subgraph


def called(operators: Iterable[Operator], subgraphs: Sequence[Subgraph]) -> list[int]:
    """Directly, or through other subgraphs."""
    found, pending = set(), [index for op in operators for index in op.callees]
    while pending:
        if (index := pending.pop()) not in found:
            found.add(index)
            pending += (callee for op in subgraphs[index].operators for callee in op.callees)
    return sorted(found)


def with_callees(main: Subgraph, subgraphs: Sequence[Subgraph]) -> list[Subgraph]:
    """The subgraphs of a model that begins at `main`, with their calls numbered anew."""
    places = {old: new for new, old in enumerate(called(main.operators, subgraphs), 1)}

    def redirected(op: Operator) -> Operator:
        calls = {key: places[old] for key, old in zip(op.facts.callees, op.callees, strict=True)}
        return replace(op, options={**op.options, **calls})

    graphs = (main, *(subgraphs[index] for index in places))
    return [replace(graph, operators=tuple(map(redirected, graph.operators))) for graph in graphs]
