"""Records the arena's plan for results, with what each buffer is for."""

from collections.abc import Hashable, Iterator

from kbench.model.graph import Model, Operator, Tensor
from kbench.result.arena_map import ArenaMap, Block, BlockKind, block_name
from kbench.runtimes.builtin.arena import ArenaPlan
from kbench.runtimes.builtin.call import Scratch, State, Variable
from kbench.runtimes.builtin.program import Program, arguments, extra_tensors
from kbench.runtimes.packing import ALIGNMENT


def map_arena(program: Program, plan: ArenaPlan) -> ArenaMap:
    length = len(program.model.main.operators)
    blocks = tuple(block for block in _blocks(program, plan, length or 1) if block.nbytes)
    return ArenaMap(
        source="built", size=plan.size, alignment=ALIGNMENT, operators=length, blocks=blocks
    )


def _blocks(program: Program, plan: ArenaPlan, length: int) -> Iterator[Block]:
    graphs, callers = program.model.subgraphs, _first_callers(program.model)
    users: dict[Hashable, tuple[int, Operator | None]] = {}
    for subgraph, op in program.model.operators():
        for owner in _used_by(program, op):
            users.setdefault(owner, (subgraph, op))

    def block(kind: BlockKind, owner: Hashable, nbytes: int, start: float, end: float) -> Block:
        subgraph, op = users.get(owner, (0, None))
        position = op.index if op and not subgraph else callers.get(subgraph)
        index = owner.index if isinstance(owner, Tensor) and kind != "scratch" else None
        name = block_name(_name(owner, op))
        offset = plan.offsets[owner]
        return Block(kind, offset, nbytes, start, end, position, subgraph, index, name)

    for index, (graph, area) in enumerate(zip(graphs, plan.areas, strict=True)):
        origin, share = 0, 1.0
        if index:
            origin, share = callers.get(index, 0), 1 / (len(graph.operators) or 1)
            yield Block("subgraph", area.offset, area.nbytes, 0, length, callers.get(index), index)
        own = set(graph.tensors)
        for buffer in area.buffers:
            start, end = (round(origin + share * at, 6) for at in (buffer.first, buffer.last + 1))
            kind: BlockKind = "tensor" if buffer.owner in own else "scratch"
            users.setdefault(buffer.owner, (index, None))
            yield block(kind, buffer.owner, buffer.nbytes, start, end)
    for fill in plan.fills:
        yield block("state", fill.owner, fill.nbytes, 0, length)
    yield Block("overread", plan.size - plan.overread, plan.overread, 0, length)


def _used_by(program: Program, op: Operator) -> Iterator[Hashable]:
    call = program.calls[op]
    yield from (*op.inputs, *op.outputs, *extra_tensors(call, op))
    for value in arguments(call):
        if isinstance(value, Scratch | State):
            yield value
        elif isinstance(value, Variable):
            yield program.handles[value.handle]


def _name(owner: Hashable, user: Operator | None) -> str:
    if isinstance(owner, Tensor):
        return owner.name
    if isinstance(owner, tuple):  # a variable's container and name
        return "/".join(filter(None, owner))
    return user.type if user else ""


def _first_callers(model: Model) -> dict[int, int]:
    """For each called subgraph, the first operator of the main graph that reaches it."""
    found: dict[int, int] = {}
    for op in model.main.operators:
        pending = list(op.callees)
        while pending:
            if (index := pending.pop()) not in found:
                found[index] = op.index
                pending += (n for inner in model.subgraphs[index].operators for n in inner.callees)
    return found
