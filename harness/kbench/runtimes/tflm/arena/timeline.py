"""When TFLM takes each buffer to be alive. It counts one time through all the subgraphs."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from kbench.model.graph import Model, Operator, Subgraph, Tensor

NEVER = -1
Span = tuple[int, int]


def spans(model: Model) -> dict[Tensor | Operator, Span]:
    """For what the main graph reaches. An operator's span is that of its scratch buffers."""
    graphs = model.subgraphs
    calls: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)  # the callers, and when

    @cache
    def steps(index: int) -> list[Span]:
        """Each operator's start and end, counted from the subgraph's own start."""
        found, now = [], 0
        for op in graphs[index].operators:
            start = now = now + 1
            for callee in op.callees:
                calls[callee].append((index, now + 1))
                now += 1 + _end(steps(callee))
            found.append((start, now))
        return found

    @cache
    def visits(index: int) -> Span:
        """The starts of the first and last, since a buffer lives from the one to the other."""
        starts = [start + delay for caller, delay in calls[index] for start in visits(caller)]
        return min(starts, default=0), max(starts, default=0)

    steps(0)
    found: dict[Tensor | Operator, Span] = {}
    for index in {0, *calls}:
        earliest, latest = visits(index)
        for owner, made, used in _events(graphs[index], steps(index)):
            first = found.get(owner, (NEVER,))[0]
            if first == NEVER and made is not None:
                first = earliest + made
            found[owner] = (first, latest + used)
    return found


def _end(steps: list[Span]) -> int:
    return steps[-1][1] if steps else 0


def _events(
    graph: Subgraph, steps: list[Span]
) -> Iterator[tuple[Tensor | Operator, int | None, int]]:
    """In order of time: a buffer, when it is written if it is, and until when it is needed."""
    yield from ((tensor, 0, 0) for tensor in graph.inputs)
    for op, (start, end) in zip(graph.operators, steps, strict=True):
        yield op, start, end
        yield from ((tensor, start, end) for tensor in op.outputs)
        yield from ((tensor, None, end) for tensor in op.inputs if tensor)
    yield from ((tensor, _end(steps), _end(steps)) for tensor in graph.outputs)
