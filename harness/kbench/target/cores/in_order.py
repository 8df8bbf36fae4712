"""A single-issue core that the target's `parameters` describe."""

from collections.abc import Iterator, Mapping

from kbench.target.ceilings import WORD_BYTES, Ceilings, Memory, Traffic, products_in_word
from kbench.target.cores.traits import Core, Upgrade

_DYNAMIC = 2  # of branch.prediction
_WORD_BITS = 32


class InOrderCeilings(Ceilings):
    def integer_macs(self, data_bytes: int, weight_bytes: int) -> float:
        return products_in_word(data_bytes, weight_bytes) / self.timing["multiply.cycles"]

    def memory_cycles(self, reads: Traffic, writes: Traffic) -> float:
        issuing = sum(
            nbytes / WORD_BYTES * (1 + self._waits(memory) * memory.is_tightly_coupled)
            for traffic in (reads, writes)
            for memory, nbytes in traffic.items()
        )
        cached = self.timing["data_cache.bytes"]
        if cached and self.timing["data_cache.write_policy"]:
            # An output may take an input's lines, so their misses do not add up.
            return max(issuing, self._on_bus(reads, cached), self._on_bus(writes, cached))
        return max(issuing, self._on_bus(reads, cached) + self._on_bus(writes, 0))

    def _waits(self, memory: Memory) -> int:
        return self.timing[f"{memory.name}.wait_states"]

    def _on_bus(self, traffic: Traffic, cached: int) -> float:
        """The cache is taken to hold the dearest bytes already."""
        sizes = [WORD_BYTES, *([self.timing["data_cache.line_bytes"]] if cached else [])]
        prices = {
            memory: min(self._transfer(memory, size) / size for size in sizes)
            for memory in traffic
            if not memory.is_tightly_coupled
        }
        whole = sum(traffic[memory] * price for memory, price in prices.items())
        return max(0, whole - cached * max(prices.values(), default=0))

    def _transfer(self, memory: Memory, nbytes: int) -> int:
        later = (nbytes - 1) // self.timing["bus.bytes"] * self.timing["bus.next_beat"]
        return self._waits(memory) + self.timing["bus.first_beat"] + later


def _upgrades(timing: Mapping[str, int]) -> Iterator[Upgrade]:
    if timing["branch.prediction"] != _DYNAMIC:
        yield Upgrade("dynamic branch prediction", {"branch.prediction": "dynamic"})
    if timing["multiply.cycles"] > 1:
        yield Upgrade("a pipelined multiplier", {"multiply.cycles": 1})
    if timing["shift.bits_per_cycle"] < _WORD_BITS:
        yield Upgrade("a barrel shifter", {"shift.bits_per_cycle": _WORD_BITS})
    if timing["alu.use_penalty"]:
        yield Upgrade("a bypass of arithmetic results", {"alu.use_penalty": 0})
    if timing["bus.next_beat"] > 1:
        yield Upgrade("bursts on the bus", {"bus.next_beat": 1})
    if not timing["instruction_cache.bytes"]:
        yield Upgrade("4 KiB of instruction cache", {"instruction_cache.bytes": 4096})
    if not timing["data_cache.bytes"]:
        yield Upgrade("4 KiB of data cache", {"data_cache.bytes": 4096})
    elif not timing["data_cache.write_policy"]:
        yield Upgrade("a write-back data cache", {"data_cache.write_policy": "back"})


CORE = Core(
    timing="in-order",
    may_round_mtvec=True,
    may_have_mcountinhibit=True,
    has_data_cache=True,
    ceilings=InOrderCeilings,
    caches={"data_cache.bytes": "data cache", "instruction_cache.bytes": "instruction cache"},
    upgrades=_upgrades,
    caveat=(
        "The cycles are those of a five-stage pipeline with the target's parameters. That model "
        "has been checked only against VexRiscv's RTL, with a memory of fixed latency."
    ),
    lacks=("f", "zcf", "zve32x", "zve32f"),
)
