"""Records the predicted plan of TFLM's arena for results."""

from bisect import bisect_right
from collections.abc import Iterator

from kbench.model.graph import Model, Tensor
from kbench.result.arena_map import ArenaMap, Block, block_name
from kbench.runtimes.packing import ALIGNMENT, Buffer, aligned
from kbench.runtimes.tflm.arena.prediction import predict
from kbench.runtimes.tflm.arena.sizes import storage
from kbench.runtimes.tflm.arena.timeline import NEVER, spans


def predicted_map(model: Model) -> ArenaMap | None:
    """What TFLM keeps at the arena's top is put just above the rest, and in two sums."""
    operators = model.main.operators
    if not (operators and (prediction := predict(model))):
        return None
    blocks = list(_shared_blocks(model, prediction.buffers))
    reached = max((aligned(block.offset + block.nbytes) for block in blocks), default=0)
    shared, state, length = prediction.shared, aligned(prediction.state), len(operators)
    blocks += [
        Block("idle", reached, max(shared - reached, 0), 0, length),
        Block("state", shared, prediction.state, 0, length, name="all variables"),
        Block("records", shared + state, prediction.used - shared - state, 0, length),
    ]
    return ArenaMap(
        source="predicted",
        size=prediction.used,
        alignment=ALIGNMENT,
        operators=length,
        blocks=tuple(block for block in blocks if block.nbytes),
    )


def _shared_blocks(model: Model, buffers: tuple[Buffer, ...]) -> Iterator[Block]:
    alive = spans(model)
    starts = [
        *(alive[op][0] for op in model.main.operators),
        alive[model.main.operators[-1]][1] + 1,
    ]
    homes: dict[object, int] = {
        owner: index
        for index, graph in enumerate(model.subgraphs)
        for owner in (*graph.tensors, *graph.operators)
    }

    def time(step: int) -> float:
        """TFLM counts a step for each operator of each subgraph."""
        at = min(max(bisect_right(starts, step) - 1, 0), len(starts) - 2)
        return round(at + max(step - starts[at], 0) / (starts[at + 1] - starts[at]), 6)

    for buffer in buffers:
        if NEVER in (buffer.first, buffer.last) or buffer.offset is None:
            continue
        owner, offset = buffer.owner, buffer.offset
        start, end = time(buffer.first), time(buffer.last + 1)
        when = (start, end, min(int(start), len(starts) - 2))
        if isinstance(owner, Tensor):
            name = block_name(owner.name)
            yield Block("tensor", offset, storage(owner), *when, homes[owner], owner.index, name)
        elif isinstance(owner, tuple):  # an operator, and which of its requests
            yield Block(
                "scratch", offset, buffer.nbytes, *when, homes[owner[0]], name=owner[0].type
            )
