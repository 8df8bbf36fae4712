"""The most that each timed core can multiply and move, from the parameters of its timing model.

Each rate is that of the best instruction, summed over the units that can work at once, so that no
kernel exceeds it. docs/floors.md gives the reasons.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

_WORD_BYTES = 4


@dataclass(frozen=True)
class Memory:
    """A region, as a timing model sees it."""

    name: str
    is_tightly_coupled: bool


Traffic = Mapping[Memory, int]  # bytes


@dataclass(frozen=True, kw_only=True)
class Ceilings(ABC):
    timing: Mapping[str, int]
    vector_bytes: int  # of a register; 0 without RISC-V's vectors
    has_floats: bool
    has_float_vectors: bool

    @abstractmethod
    def integer_macs(self, data_bytes: int, weight_bytes: int) -> float:
        """In one cycle, for elements of those sizes."""

    def float_macs(self) -> float:
        """In one cycle. Without a float unit, each needs at least a product of two words."""
        return self.integer_macs(_WORD_BYTES, _WORD_BYTES)

    @abstractmethod
    def memory_cycles(self, reads: Traffic, writes: Traffic) -> float:
        """For moving each of those bytes once."""


def _products_in_word(data_bytes: int, weight_bytes: int) -> int:
    """A scalar multiply gives two narrow products, if two factors are packed into one register."""
    return max(1, _WORD_BYTES // (data_bytes + weight_bytes))


class CoralNpuCeilings(Ceilings):
    def integer_macs(self, data_bytes: int, weight_bytes: int) -> float:
        lanes = self.vector_bytes / max(data_bytes, weight_bytes)
        vector = lanes * self._micro_ops("vector.multipliers")
        # Floats hold small integers exactly, so their units can help.
        return vector + _products_in_word(data_bytes, weight_bytes) + self._float_units()

    def float_macs(self) -> float:
        return self._float_units() or super().float_macs()

    def memory_cycles(self, reads: Traffic, writes: Traffic) -> float:
        return sum(
            nbytes * self._byte_cycles(memory, self.timing[afterwards])
            for traffic, afterwards in ((reads, "load_store.load"), (writes, "load_store.store"))
            for memory, nbytes in traffic.items()
        )

    def _micro_ops(self, units: str) -> int:
        return min(self.timing[units], self.timing["vector.dispatch_width"])

    def _float_units(self) -> float:
        scalar = self.has_floats / (self.timing["latency.float"] + 1)
        lanes = self.has_float_vectors * self.vector_bytes / _WORD_BYTES
        return scalar + lanes * self._micro_ops("vector.float_units")

    def _byte_cycles(self, memory: Memory, afterwards: int) -> float:
        row = self.timing["memory.tcm_row" if memory.is_tightly_coupled else "memory.bus_row"]
        row += self.timing[f"{memory.name}.wait_states"]
        if not self.vector_bytes:
            return (row + afterwards) / _WORD_BYTES
        # The unit moves a row at a time, and answers for one register in a cycle.
        return max(row / self.timing["fetch.row_bytes"], 1 / self.vector_bytes)


class KelvinCeilings(Ceilings):
    _LINE_BYTES = 32  # also a register, and what the cache serves in a cycle
    _ENGINE_PRODUCTS = 8 * 8 * 4  # of bytes, in a step of aconv
    # Of vmul.vx.m. The depthwise engine takes the same two ALUs, and gives only 96 products.
    _ALU_BYTES = 4 * _LINE_BYTES
    _BANKS = 2  # each fetches one line at a time
    _MISS_CYCLES, _UNCACHED_LOAD_CYCLES = 4, 2  # beyond the memory's latency

    def integer_macs(self, data_bytes: int, weight_bytes: int) -> float:
        engine = self._ENGINE_PRODUCTS / (data_bytes * weight_bytes)
        lanes = self._ALU_BYTES / max(data_bytes, weight_bytes)
        return engine + lanes + _products_in_word(data_bytes, weight_bytes)

    def memory_cycles(self, reads: Traffic, writes: Traffic) -> float:
        read, written = sum(reads.values()), sum(writes.values())
        latency, cached = self.timing["memory.latency"], self.timing["data_cache.bytes"]
        fills = self._BANKS * self._LINE_BYTES / (latency + self._MISS_CYCLES)
        # Scalar accesses can go around the cache meanwhile. An output may take an input's lines,
        # so the misses of reads and of writes do not add up.
        return max(
            (read + written) / self._LINE_BYTES,
            (read - cached) / (fills + _WORD_BYTES / (latency + self._UNCACHED_LOAD_CYCLES)),
            (written - cached) / (fills + _WORD_BYTES),
        )
