"""Plans the arena: buffers that are never alive together share their bytes."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

from kbench.model.graph import Subgraph, Tensor
from kbench.model.lifetimes import lifetimes
from kbench.model.partial_outputs import all_partial_outputs
from kbench.runtimes.builtin.call import Scratch, State, Variable
from kbench.runtimes.builtin.program import Program, VariableName, arguments, extra_tensors
from kbench.runtimes.packing import Buffer, aligned, pack


@dataclass(frozen=True)
class Fill:
    """Bytes that last between inferences, and what set-up fills them with."""

    owner: Hashable
    offset: int
    nbytes: int
    byte: int


@dataclass(frozen=True)
class Area:
    """The space that one subgraph's buffers share."""

    offset: int
    nbytes: int
    buffers: tuple[Buffer, ...]


@dataclass(frozen=True)
class ArenaPlan:
    offsets: Mapping[Hashable, int]  # by Tensor, Scratch, State or variable name
    areas: tuple[Area, ...]  # one for each subgraph
    fills: tuple[Fill, ...]
    size: int
    overread: int = 0  # the bytes at its end, which kernels load and ignore

    @property
    def transient_bytes(self) -> int:
        """Those at its start, which hold no state."""
        return min((fill.offset for fill in self.fills), default=self.size)


def plan_arena(program: Program) -> ArenaPlan:
    offsets: dict[Hashable, int] = {}
    areas, size = [], 0
    # A called subgraph runs while its caller's tensors are alive, so each has space of its own.
    for subgraph in program.model.subgraphs:
        buffers = _buffers(program, subgraph)
        packed, needed = pack(buffers)
        areas.append(Area(size, needed, tuple(buffers)))
        offsets.update({owner: size + offset for owner, offset in packed.items()})
        size += needed
    fills = []
    for owner, nbytes, byte in _lasting(program):
        offsets[owner] = size
        fills.append(Fill(owner, size, nbytes, byte))
        size += aligned(nbytes)
    overread = max((s.reads_past for call in program.calls.values() for s in call.steps), default=0)
    return ArenaPlan(offsets, tuple(areas), tuple(fills), size + overread, overread)


def fences(program: Program, plan: ArenaPlan) -> Iterator[tuple[int, int, int]]:
    """For each operator with a user's kernel, the spans of the arena that are not its own."""
    for op in program.model.main.operators:
        call = program.calls[op]
        if not call.stand_ins or op.callees:
            continue
        state = (tensor for tensor in op.inputs if tensor and tensor.is_variable)
        written = (*op.outputs, *state, *extra_tensors(call, op))
        own = [(plan.offsets[t], t.nbytes) for t in written if t in plan.offsets]
        for value in arguments(call):
            if isinstance(value, Scratch | State):
                own.append((plan.offsets[value], value.nbytes))
            elif isinstance(value, Variable):
                own.append((plan.offsets[program.handles[value.handle]], value.nbytes))
        start = 0
        for offset, nbytes in (*sorted(own), (plan.size - plan.size % 4, 0)):
            if start < offset:
                yield op.index, start, offset
            start = max(start, offset + aligned(nbytes))  # nothing else lies in its padding


def _buffers(program: Program, subgraph: Subgraph) -> list[Buffer]:
    partial = set(all_partial_outputs(subgraph))
    spans = [(t, span) for t, span in lifetimes(subgraph).items() if t not in partial]
    tensors = [Buffer(t, t.nbytes, *span) for t, span in spans if not t.is_variable]
    scratch = [
        Buffer(value, value.nbytes, op.index, op.index)
        for op in subgraph.operators
        for value in dict.fromkeys(
            v for v in arguments(program.calls[op]) if isinstance(v, Scratch)
        )
    ]
    expanded = [
        Buffer(tensor, tensor.nbytes, op.index, op.index)
        for op in subgraph.operators
        for tensor in extra_tensors(program.calls[op], op)
        if tensor.data is None
    ]
    return tensors + scratch + expanded


def _zero_point_byte(tensor: Tensor) -> int:
    points = tensor.quantization.zero_points if tensor.quantization else ()
    return points[0] % 256 if points else 0


def _lasting(program: Program) -> list[tuple[Hashable, int, int]]:
    # TFLM starts a variable at the zero point of the first value that is assigned to it.
    start_bytes: dict[VariableName, int] = {}
    for _, op in program.model.operators():
        if op.type == "ASSIGN_VARIABLE" and (handle := op.input(0)) and (value := op.input(1)):
            start_bytes.setdefault(program.handles[handle], _zero_point_byte(value))
    lasting: list[tuple[Hashable, int, int]] = [
        (name, nbytes, start_bytes.get(name, 0)) for name, nbytes in program.variable_bytes.items()
    ]
    tensors = (t for graph in program.model.subgraphs for t in lifetimes(graph) if t.is_variable)
    lasting += [(t, t.nbytes, _zero_point_byte(t) if t.dtype == "int8" else 0) for t in tensors]
    # What an operator leaves unwritten is then zero, or what it last wrote, as in the oracle.
    lasting += [(t, t.nbytes, 0) for g in program.model.subgraphs for t in all_partial_outputs(g)]
    values = (value for call in program.calls.values() for value in arguments(call))
    states = dict.fromkeys(value for value in values if isinstance(value, State))
    return lasting + [(state, state.nbytes, 0) for state in states]
