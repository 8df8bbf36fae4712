"""Coral NPU."""

from kbench.target.ceilings import WORD_BYTES, Ceilings, Memory, Traffic, products_in_word
from kbench.target.cores.traits import Core


class CoralNpuCeilings(Ceilings):
    def integer_macs(self, data_bytes: int, weight_bytes: int) -> float:
        lanes = self.vector_bytes / max(data_bytes, weight_bytes)
        vector = lanes * self._micro_ops("vector.multipliers")
        # Floats hold small integers exactly, so their units can help.
        return vector + products_in_word(data_bytes, weight_bytes) + self._float_units()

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
        lanes = self.has_float_vectors * self.vector_bytes / WORD_BYTES
        return scalar + lanes * self._micro_ops("vector.float_units")

    def _byte_cycles(self, memory: Memory, afterwards: int) -> float:
        row = self.timing["memory.tcm_row" if memory.is_tightly_coupled else "memory.bus_row"]
        row += self.timing[f"{memory.name}.wait_states"]
        if not self.vector_bytes:
            return (row + afterwards) / WORD_BYTES
        # The unit moves a row at a time, and answers for one register in a cycle.
        return max(row / self.timing["fetch.row_bytes"], 1 / self.vector_bytes)


CORE = Core(
    title="Coral NPU",
    timing="coralnpu",
    allows_misaligned=True,
    ceilings=CoralNpuCeilings,
    bus="the AXI bus",
    has_itcm=True,
    lacks=("a", "zaamo", "zalrsc", "c", "zca", "zcf"),
    errata={
        "vl-zero": "a vector instruction hangs for good if vl is 0; branch around it",
        "unextended-sign": (
            "vmv.x.s does not extend the sign of an 8-bit or 16-bit element; widen the vector first"
        ),
        "vl-reads-zero": "the vl CSR reads as 0 when it is 128; use what vsetvli returns",
        "whole-register-vill": (
            "a whole-register load traps, and a store hangs, while vill is set, as after "
            "reset; put a vsetvli before it"
        ),
    },
    divides_low=True,
)
