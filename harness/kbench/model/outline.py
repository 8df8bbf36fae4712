"""A model without its constants' values, which is all that a run needs of one that is built."""

import pickle
from dataclasses import replace

from kbench.base import cache, installation
from kbench.base.digests import digest, digest_of_values
from kbench.model.graph import Model, Subgraph, Tensor


def read_outline(data: bytes, name: str) -> Model:
    """From the cache if it can be, since the flatbuffer's reader takes longer than a simulation."""
    key = digest_of_values(digest(data), installation.fingerprint())
    if body := cache.fetch("outlines", key):
        return Model(name, pickle.loads(body), data)
    from kbench.model.reader import read_model

    subgraphs = tuple(map(_outline, read_model(data, name).subgraphs))
    cache.keep("outlines", key, pickle.dumps(subgraphs))
    return Model(name, subgraphs, data)


def _outline(subgraph: Subgraph) -> Subgraph:
    bare = {t: t if t.data is None else replace(t, data=b"") for t in subgraph.tensors}

    def of(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(bare[tensor] for tensor in tensors)

    operators = (
        replace(op, inputs=tuple(t and bare[t] for t in op.inputs), outputs=of(op.outputs))
        for op in subgraph.operators
    )
    return Subgraph(of(subgraph.tensors), of(subgraph.inputs), of(subgraph.outputs), (*operators,))
