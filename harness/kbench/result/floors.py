"""Gives each operator its floor: the least work that it needs, at the core's ceilings."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from kbench.model.graph import Model, Operator, Tensor
from kbench.model.least_work import least_work
from kbench.result.record import FloorBasis, Op
from kbench.target.ceilings import Ceilings, Memory
from kbench.target.placement import Placement
from kbench.target.spec import Target

_DIGITS = 6  # of a cycle; beyond them lies only the rounding of floats


def ceilings_of(target: Target, timing: Mapping[str, int]) -> Ceilings | None:
    """None where no timing model made the counts."""
    if not (timing and (kind := target.timed_core.ceilings)):
        return None
    return kind(
        timing=timing,
        vector_bytes=target.vlen // 8 if target.has_vectors else 0,
        has_floats=target.has_floats,
        has_float_vectors=target.has_float_vectors,
    )


def with_floors(
    ops: tuple[Op, ...],
    model: Model,
    target: Target,
    placement: Placement,
    timing: Mapping[str, int],
) -> tuple[Op, ...]:
    if not (ceilings := ceilings_of(target, timing)):
        return ops
    memories = {
        region.name: Memory(region.name, region.tightly_coupled) for region in target.memory
    }
    return _Floors(model, ceilings, memories, placement).of_rows(ops, model.main.operators)


@dataclass(frozen=True)
class _Floors:
    model: Model
    ceilings: Ceilings
    memories: Mapping[str, Memory]
    placement: Placement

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
        reads = self._weights(work.read_bytes(of_constants=True), op.weights_in)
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

    def _weights(self, nbytes: int, spread: Mapping[str, int]) -> Counter[Memory]:
        """Of weights that lie in several regions, those that are needed may be the fastest."""
        homes = [share.region for share in self.placement.shares] or [self.placement.weights]
        found: Counter[Memory] = Counter()
        for name, held in sorted(spread.items(), key=lambda each: self._slowness(each[0])):
            found[self.memories[name]] = min(held, nbytes - found.total())
        found[self.memories[min(homes, key=self._slowness)]] += nbytes - found.total()
        return found

    def _slowness(self, region: str) -> float:
        return self.ceilings.memory_cycles({self.memories[region]: 1}, {})

    def _macs_per_cycle(self, data: Tensor, weights: Tensor) -> float:
        floats = [tensor.dtype.startswith("float") for tensor in (data, weights)]
        if all(floats):
            return self.ceilings.float_macs()
        # A hybrid operator quantises its floats to bytes first.
        sizes = [1 if any(floats) else max(1, t.nbytes // max(1, t.size)) for t in (data, weights)]
        return self.ceilings.integer_macs(*sizes)
