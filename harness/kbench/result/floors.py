"""Gives each operator its floor: the least work that it needs, at the core's ceilings."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from kbench.model.graph import Model, Operator, Tensor
from kbench.model.least_work import least_work
from kbench.result.build_facts import is_users_kernel
from kbench.result.kernels import LIBRARY_KERNELS
from kbench.result.record import FloorBasis, Op, Result
from kbench.target.ceilings import Ceilings, Memory
from kbench.target.placement import Placement
from kbench.target.spec import Target

_DIGITS = 6  # of a cycle; beyond them lies only the rounding of floats


def ceilings_of(target: Target, timing: Mapping[str, int]) -> Ceilings | None:
    """None where no timing model made the counts, or where custom hardware may beat the core."""
    if target.custom_units or not (timing and (kind := target.timed_core.ceilings)):
        return None
    return kind(
        timing=timing,
        vector_bytes=target.vlen // 8 if target.has_vectors else 0,
        has_floats=target.has_floats,
        has_float_vectors=target.has_float_vectors,
    )


def with_floors(result: Result, model: Model, target: Target, placement: Placement) -> Result:
    if not (ceilings := ceilings_of(target, result.timing)):
        return result
    memories = {each.name: Memory(each.name, each.tightly_coupled) for each in target.memory}
    is_library = result.kernels is None or any(map(_has_library_kernel, result.ops))
    room = _room_for_copies(result, is_library)
    floors = _Floors(model, ceilings, memories, placement, room, is_library)
    return replace(result, ops=floors.of_rows(result.ops, model.main.operators))


def _has_library_kernel(op: Op) -> bool:
    return op.kernel in LIBRARY_KERNELS or any(map(_has_library_kernel, op.children))


def _room_for_copies(result: Result, is_library: bool) -> Counter[str]:
    """The image's bytes in each region where a kernel might keep its own copy of weights."""
    room: Counter[str] = Counter()
    for use in result.memory:
        room[use.name] = sum(use.sections.get(name, 0) for name in (".data", ".bss", ".rodata"))
        if is_library:  # its kernels can keep part of the arena too
            tensors = max((op.live_bytes or 0 for op in result.ops), default=0)
            room[use.name] += max(0, use.sections.get(".arena", 0) - tensors)
    return room


@dataclass(frozen=True)
class _Floors:
    model: Model
    ceilings: Ceilings
    memories: Mapping[str, Memory]
    placement: Placement
    room_for_copies: Counter[str]  # kbench's own kernels make none
    is_library: bool

    def of_rows(self, ops: Sequence[Op], operators: Sequence[Operator]) -> tuple[Op, ...]:
        """A row that two subgraphs could have made gets the lower floor, and a region none."""
        makers = defaultdict(list)
        for each in operators:
            makers[each.index, each.type, *(t.name for t in each.outputs)].append(each)
        return tuple(
            min(
                (
                    self._of(op, operator)
                    for operator in makers[op.index, op.op, *(t.name for t in op.outputs)]
                ),
                key=lambda floored: floored.floor_cycles or 0,
                default=op,
            )
            for op in ops
        )

    def _of(self, op: Op, operator: Operator) -> Op:
        if operator.callees:
            called = [o for at in operator.callees for o in self.model.subgraphs[at].operators]
            children = self.of_rows(op.children, called)
            total = sum(child.floor_cycles or 0 for child in children)
            return replace(op, floor_cycles=total, children=children)
        work, arena = least_work(operator), self.memories[self.placement.arena]
        reads = self._weights(work.read_bytes(of_constants=True), op)
        reads[arena] += work.read_bytes(of_constants=False)
        if not (nbytes := reads.total() + work.written_bytes):
            return replace(op, floor_cycles=0)
        memory = self.ceilings.memory_cycles(reads, {arena: work.written_bytes})
        pair = operator.data_and_weights
        rate = self._macs_per_cycle(*pair) if pair and work.macs else 0.0
        arithmetic = work.macs / rate if rate else 0
        return replace(
            op,
            floor_cycles=math.ceil(round(max(arithmetic, memory), _DIGITS)),
            floor_bound="arithmetic" if arithmetic > memory else "memory",
            floor_basis=FloorBasis(
                macs=work.macs, bytes=nbytes, macs_per_cycle=rate, bytes_per_cycle=nbytes / memory
            ),
        )

    def _weights(self, nbytes: int, op: Op) -> Counter[Memory]:
        """Of the places where its weights may lie, the fastest are taken first."""
        homes = [share.region for share in self.placement.shares] or [self.placement.weights]
        fastest = min(homes, key=self._slowness)
        room = Counter(op.weights_in or {fastest: nbytes})
        room[fastest] += max(0, nbytes - room.total())
        if self.is_library or op.kernel is None or is_users_kernel(op.kernel):
            room += self.room_for_copies
        found: Counter[Memory] = Counter()
        for name in sorted(room, key=self._slowness):
            found[self.memories[name]] = min(room[name], nbytes - found.total())
        return found

    def _slowness(self, region: str) -> float:
        """Of more bytes than any cache holds."""
        return self.ceilings.memory_cycles({self.memories[region]: 2**32}, {})

    def _macs_per_cycle(self, data: Tensor, weights: Tensor) -> float:
        floats = [tensor.dtype.startswith("float") for tensor in (data, weights)]
        if all(floats):
            return self.ceilings.float_macs()
        # A hybrid operator quantises its floats to bytes first.
        sizes = [1 if any(floats) else max(1, t.nbytes // max(1, t.size)) for t in (data, weights)]
        return self.ceilings.integer_macs(*sizes)
