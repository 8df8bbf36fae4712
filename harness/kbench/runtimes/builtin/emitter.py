"""Turns a prepared model into C++ and a file of weights."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.config.options import Options
from kbench.model.graph import Model, Tensor
from kbench.model.strides import stops
from kbench.result.build_facts import Repacking
from kbench.runtimes.builtin.arena import ArenaPlan, fences, plan_arena
from kbench.runtimes.builtin.arena_map import map_arena
from kbench.runtimes.builtin.call import Callee, Packed, Scratch, State, Variable
from kbench.runtimes.builtin.literals import Node, Placed, Speller, node_of
from kbench.runtimes.builtin.program import Program, arguments, extra_tensors, prepare
from kbench.runtimes.builtin.selection import kernel_set, select
from kbench.runtimes.builtin.weights import Weights
from kbench.runtimes.sources import RuntimeSources, Unit
from kbench.runtimes.user_sources import user_units, with_their_includes
from kbench.target.spec import Target


@dataclass(frozen=True)
class _TensorDefinition:
    tensor: Tensor
    symbol: str
    address: str
    moves: bool


@dataclass(frozen=True)
class _Graph:
    index: int
    tensors: list[_TensorDefinition]
    nodes: list[Node]


@dataclass(frozen=True)
class Translation:
    sources: RuntimeSources  # all but model.cc
    values: Mapping[str, object]  # for builtin_model.cc.j2, or a template that extends it
    plan: ArenaPlan


def render(
    model: Model, target: Target, options: Options, user_files: Mapping[str, bytes]
) -> RuntimeSources:
    found = translate(model, target, options, user_files)
    files = {**found.sources.files, "model.cc": fill("builtin_model.cc", **found.values)}
    return replace(found.sources, files=files)


def translate(
    model: Model,
    target: Target,
    options: Options,
    user_files: Mapping[str, bytes],
    is_movable: bool = False,
) -> Translation:
    """A movable arena's address is known only at set-up, and the state is kept apart from it."""
    reference = prepare(model)
    program, choices = select(reference, options, target, user_files)
    uses_simd = any(kernel_set(name).uses_simd for name in options.kernel_sets)
    plan = plan_arena(program)
    if options.arena is not None and options.arena < plan.size:
        raise InputError(
            f"arena too small: {model.name} needs {plan.size:,} bytes and --arena gives "
            f"{options.arena:,}; raise it or leave it out"
        )
    weights = Weights(is_spread=len(options.weight_regions) > 1)
    emitter = _Emitter(program, plan, weights, is_movable)
    graphs = emitter.graphs()
    kernels = {
        f"kernels/{'_'.join([call.kernel, *call.types])}.cc": call
        for whole in program.calls.values()
        for call in whole.steps
    }
    offered = [(g.index, node) for g in graphs for node in g.nodes if node.call.stand_ins]
    files = {path: fill("kernel_instance.cc", call=call) for path, call in kernels.items()}
    values = {
        "name": model.name,
        "headers": sorted({call.header for call in kernels.values()}),
        "kernels": kernels.values(),
        "graphs": graphs,
        "offered": offered,
        "stand_ins": {name: n.call.args_type for _, n in offered for name in n.call.stand_ins},
        "weight_symbols": weights.symbols,
        "main_tensors": [emitter.pointer(tensor) for tensor in model.main.tensors] or ["nullptr"],
        "fills": plan.fills,
        "stops": stops(model),
        "arena_used": plan.size,
        "relocations": emitter.relocations,
    }
    files["weights.bin"] = bytes(weights.data)
    files |= with_their_includes(user_files)
    units = (
        Unit("model.cc", is_shared=False),
        Unit("firmware/builtin/graph.cc"),
        *(Unit(path, kernels[path].flags) for path in sorted(kernels)),
        *user_units(user_files),
    )
    sources = RuntimeSources(
        files,
        units,
        "weights.bin",
        options.arena or plan.size,
        choices,
        _repacking(reference, program),
        uses_simd=uses_simd,
        uses_vectors=any(kernel_set(name).uses_vectors for name in options.kernel_sets),
        pieces=weights.pieces(model, program.calls),
        transient_bytes=plan.transient_bytes,
        arena_map=map_arena(program, plan),
        fences=tuple(fences(program, plan)),
    )
    return Translation(sources, values, plan)


def _named(program: Program) -> list[object]:
    return [value for call in program.calls.values() for value in arguments(call)]


def _repacking(reference: Program, program: Program) -> Repacking | None:
    def constants(values: list[object]) -> set[bytes]:
        return {value.data for value in values if isinstance(value, Tensor) and value.data}

    named = _named(program)
    packed = {value.values.tobytes() for value in named if isinstance(value, Packed)}
    replaced = constants(_named(reference)) - constants(named)
    return Repacking(sum(map(len, packed)), sum(map(len, replaced))) if packed else None


class _Emitter:
    def __init__(
        self, program: Program, plan: ArenaPlan, weights: Weights, is_movable: bool = False
    ) -> None:
        self._program = program
        self._plan = plan
        self._named = {value for value in _named(program) if isinstance(value, Tensor)}
        self._symbols: dict[Tensor, str] = {}
        self._weights = weights
        self._is_movable = is_movable
        self.relocations: dict[str, int] = {}  # the pointers into a movable arena, with offsets

    def graphs(self) -> list[_Graph]:
        """A caller names the tensors of the subgraphs that it calls, so all tensors come first."""
        graphs = [self._graph(index) for index in range(len(self._program.model.subgraphs))]
        speller = Speller(self._address)
        for graph in graphs:
            for node in graph.nodes:
                speller.fill(node)
        return graphs

    def _graph(self, index: int) -> _Graph:
        subgraph = self._program.model.subgraphs[index]
        prefix = f"Sub{index}" if index else ""
        touched = (t for op in subgraph.operators for t in (*op.inputs, *op.outputs) if t)
        used = {t for t in touched if t.data is None or t in self._named}
        used |= {*subgraph.inputs, *subgraph.outputs}
        tensors = [
            self._definition(tensor, f"k{prefix}Tensor{tensor.index}")
            for tensor in subgraph.tensors
            if tensor in used and (tensor in self._named or tensor not in self._program.handles)
        ]
        tensors += [
            self._definition(tensor, f"k{prefix}Op{op.index}Tensor{n}")
            for op in subgraph.operators
            for n, tensor in enumerate(extra_tensors(self._program.calls[op], op))
        ]
        self._symbols.update({item.tensor: item.symbol for item in tensors})
        nodes = [
            node_of(op, self._program.calls[op], f"{prefix}Op{op.index}")
            for op in subgraph.operators
        ]
        return _Graph(index, tensors, nodes)

    def pointer(self, tensor: Tensor) -> str:
        return f"&{self._symbols[tensor]}" if tensor in self._symbols else "nullptr"

    def _definition(self, tensor: Tensor, symbol: str) -> _TensorDefinition:
        slot = f"{symbol}.bytes"
        address = (
            self._weights.address(tensor.data)
            if tensor.data is not None
            else self._in_arena(tensor, slot)
        )
        return _TensorDefinition(tensor, symbol, address, slot in self.relocations)

    def _in_arena(self, owner: Hashable, slot: str) -> str:
        """`slot` is the pointer that gets this address."""
        offset = self._plan.offsets[owner]
        if not self._is_movable:
            return f"kbench_arena + {offset}"
        if self._plan.fills and offset >= self._plan.transient_bytes:
            return f"kbench_state + {offset - self._plan.transient_bytes}"
        self.relocations[slot] = offset
        return "nullptr"

    def _address(self, value: Placed, slot: str) -> str:
        match value:
            case Tensor():
                return self.pointer(value)
            case Scratch() | State():
                return self._in_arena(value, slot)
            case Packed():
                return self._weights.address(value.values.tobytes(), value.alignment)
            case Variable():
                return self._in_arena(self._program.handles[value.handle], slot)
            case Callee():
                return f"&kGraph{value.index}"
