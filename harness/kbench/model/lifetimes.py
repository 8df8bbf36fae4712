"""When each tensor of a subgraph needs its memory."""

import itertools

from kbench.model.graph import Subgraph, Tensor


def lifetimes(subgraph: Subgraph) -> dict[Tensor, tuple[int, int]]:
    """The first and last operator during which each non-constant tensor is alive."""
    spans = dict.fromkeys(subgraph.inputs, (0, 0))
    for position, operator in enumerate(subgraph.operators):
        for tensor in filter(None, (*operator.inputs, *operator.outputs)):
            spans[tensor] = (spans.get(tensor, (position,))[0], position)
    for tensor in subgraph.outputs:
        spans[tensor] = (spans.get(tensor, (0,))[0], max(len(subgraph.operators) - 1, 0))
    always = (0, max(len(subgraph.operators) - 1, 0))
    return {
        tensor: always if tensor.is_variable else span
        for tensor, span in spans.items()
        if tensor.data is None
    }


def live_bytes(subgraph: Subgraph) -> list[int]:
    """For each operator, the bytes of the tensors that are alive during it."""
    changes = [0] * (len(subgraph.operators) + 1)
    for tensor, (first, last) in lifetimes(subgraph).items():
        changes[first] += max(tensor.nbytes, 0)
        changes[last + 1] -= max(tensor.nbytes, 0)
    return list(itertools.accumulate(changes[:-1]))
