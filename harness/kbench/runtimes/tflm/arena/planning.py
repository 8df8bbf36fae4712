"""The part of the arena that TFLM's planner shares among tensors and scratch buffers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.packing import Buffer, aligned, pack
from kbench.runtimes.tflm.arena.sizes import storage
from kbench.runtimes.tflm.arena.timeline import NEVER, spans


def planned_buffers(
    model: Model, scratch: Mapping[Operator, Sequence[int]], offsets: Mapping[Tensor, int]
) -> list[Buffer]:
    """In TFLM's order. It plans even a tensor that nothing uses, in a subgraph that never runs."""
    alive, never = spans(model), (NEVER, NEVER)
    handles = {t for _, op in model.operators() if op.type == "VAR_HANDLE" for t in op.outputs}
    buffers = [
        Buffer(t, aligned(storage(t)), *alive.get(t, never), offsets.get(t))
        for graph in model.subgraphs
        for t in graph.tensors
        if (t in offsets if t.is_variable else t.data is None and storage(t) and t not in handles)
    ]
    return buffers + [
        Buffer((op, position), aligned(nbytes), *alive.get(op, never))
        for op, requests in scratch.items()
        for position, nbytes in enumerate(requests)
    ]


def placed(buffers: Sequence[Buffer]) -> tuple[tuple[Buffer, ...], int]:
    """The buffers with their offsets, though perhaps not the idle ones, and the bytes of all."""
    idle = [buffer for buffer in buffers if buffer.first == NEVER]
    stacked = 0
    if all(buffer.last == NEVER and buffer.offset is None for buffer in idle):
        # These meet each other and nothing else, and to place them would take quadratic time.
        stacked = sum(buffer.nbytes for buffer in idle)
        buffers = [buffer for buffer in buffers if buffer.first != NEVER]
    # Nested calls can count past 32 bits, and only the order matters.
    times = sorted({time for buffer in buffers for time in (buffer.first, buffer.last)})
    rank = {time: position for position, time in enumerate(times)}
    # Of two buffers of one size, TFLM places the later first.
    ranked = [replace(b, first=rank[b.first], last=rank[b.last]) for b in reversed(buffers)]
    offsets, size = pack(ranked)
    return tuple(replace(b, offset=offsets[b.owner]) for b in buffers), max(stacked, size)
