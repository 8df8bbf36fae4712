"""Follows TFLM's set-up, which fills the arena from both ends, to find where they come closest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Unsupported
from kbench.runtimes.packing import ALIGNMENT, Buffer, aligned
from kbench.runtimes.tflm.arena import builtin_operators, custom_operators, sizes
from kbench.runtimes.tflm.arena.demand import Demand, Kernel
from kbench.runtimes.tflm.arena.offline_plan import planned_offsets
from kbench.runtimes.tflm.arena.planning import placed, planned_buffers
from kbench.runtimes.tflm.arena.sizes import WORD


@dataclass(frozen=True)
class Prediction:
    used: int  # what `arena_used_bytes()` gives afterwards
    least: int  # the smallest arena that set-up works in, if it starts at a multiple of 16
    # The parts of `used`: the buffers at the arena's start, their bytes, and those of variables.
    buffers: tuple[Buffer, ...] = field(default=(), compare=False, repr=False)
    shared: int = field(default=0, compare=False)
    state: int = field(default=0, compare=False)

    @property
    def needed(self) -> int:
        """Wherever the arena starts, since TFLM skips the bytes before such a multiple."""
        return self.least + ALIGNMENT


class _Arena:
    def __init__(self) -> None:
        self.kept = 0  # from the top downwards, for good
        self.peak = 0

    def keep(self, *requests: int, alignment: int = ALIGNMENT) -> None:
        for nbytes in requests:
            self.kept = aligned(self.kept + nbytes, alignment)

    def borrow(self, nbytes: int) -> None:
        """From the bottom upwards, for a while."""
        self.peak = max(self.peak, aligned(self.kept + nbytes))


def predict(model: Model) -> Prediction | None:
    """None where TFLM has no kernel for an operator, or could not set the model up."""
    try:
        return _set_up(model)
    except Unsupported:
        return None


def kernel_for(op: Operator) -> Kernel:
    kernels = custom_operators.KERNELS if op.is_custom else builtin_operators.KERNELS
    if op.type not in kernels:
        raise Unsupported("that TFLM lacks")
    return kernels[op.type]


def _set_up(model: Model) -> Prediction:
    arena, offsets = _Arena(), planned_offsets(model)
    tensors = [tensor for graph in model.subgraphs for tensor in graph.tensors]
    has_compression = any(tensor.compression for tensor in tensors)
    demands = _demands(model, has_compression)
    _keep_graph(arena, model, has_compression)
    requests = _prepare(arena, demands)

    arena.keep(WORD * requests, alignment=WORD)
    variables = [sizes.storage(t) for t in tensors if t.is_variable and t not in offsets]
    arena.keep(*variables)
    buffers = planned_buffers(model, {op: d.scratch for op, d in demands.items()}, offsets)
    lifetimes = WORD * len(model.subgraphs) + sizes.LIFETIME * (len(tensors) + requests)
    tables = aligned(_request_list(requests) + lifetimes)
    arena.borrow(tables + aligned(sizes.PLANNER_ENTRY * len(buffers)))

    for ends in (model.main.inputs, model.main.outputs):
        arena.keep(WORD * len(ends))
        arena.keep(_descriptions(ends), alignment=WORD)
    with_offsets, shared = placed(buffers)
    arena.borrow(shared)
    resources = (n for op, d in demands.items() if op.type == "ASSIGN_VARIABLE" for n in d.kept)
    state = sum(variables) + sum(resources)
    return Prediction(arena.kept + shared, arena.peak, with_offsets, shared, state)


def _demands(model: Model, has_compression: bool) -> dict[Operator, Demand]:
    demands = {}
    handles: dict[Tensor | None, tuple[str, str]] = {}
    assigned = set()
    for _, op in model.operators():
        kernel = kernel_for(op)
        demand, record = kernel.demand(op), kernel.data
        if has_compression and kernel.data_with_compression:
            unpacked = [t.nbytes for t in op.inputs if t and t.compression]
            demand = replace(demand, scratch=[*demand.scratch, *unpacked])
            record = kernel.data_with_compression
        if op.type == "VAR_HANDLE":
            handles.update(dict.fromkeys(op.outputs, op.variable_name))
        # The first assignment to a variable gives it its storage.
        name = handles.get(op.input(0)) if op.type == "ASSIGN_VARIABLE" else None
        if name and name not in assigned and (value := op.input(1)):
            assigned.add(name)
            demand = replace(demand, kept=[sizes.storage(value)])
        demands[op] = replace(demand, early=[record, *demand.early])
    return demands


def _keep_graph(arena: _Arena, model: Model, has_compression: bool) -> None:
    arena.keep(sizes.ALLOCATORS, alignment=WORD)
    if variables := {op.variable_name for _, op in model.operators() if op.type == "VAR_HANDLE"}:
        arena.keep(sizes.VARIABLE_LIST, sizes.VARIABLE * len(variables))
    arena.keep(sizes.OPTIONS_ALLOCATOR, alignment=WORD)
    for graph in model.subgraphs:
        record = sizes.SUBGRAPH_WITH_COMPRESSION if has_compression else sizes.SUBGRAPH
        lists = sizes.TENSOR * len(graph.tensors) + sizes.NODE * len(graph.operators)
        if compressed := sum(tensor.compression is not None for tensor in graph.tensors):
            lists += sizes.COMPRESSED_TENSOR * compressed + WORD * len(graph.tensors)
        arena.keep(record, lists, alignment=WORD)
    for _, op in model.operators():
        # Options of less than a word are flags, which are not aligned.
        if options := kernel_for(op).options:
            arena.keep(options, alignment=WORD if options >= WORD else 1)


def _prepare(arena: _Arena, demands: Mapping[Operator, Demand]) -> int:
    """Gives the number of scratch buffers."""
    arena.keep(*(nbytes for demand in demands.values() for nbytes in demand.early if nbytes))
    requests = 0
    for op, demand in demands.items():
        arena.keep(*filter(None, demand.kept))
        described = _descriptions((*op.inputs, *op.outputs, *demand.described_again))
        arena.borrow(_request_list(requests) + described)
        requests += len(demand.scratch)
    return requests


def _request_list(requests: int) -> int:
    return sizes.SCRATCH_REQUEST * (requests + sizes.SPARE_SCRATCH_REQUESTS)


def _descriptions(tensors: Iterable[Tensor | None]) -> int:
    return sum(sizes.description(tensor) for tensor in tensors if tensor)
