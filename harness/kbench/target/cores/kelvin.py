"""Kelvin."""

from kbench.target.ceilings import WORD_BYTES, Ceilings, Traffic, products_in_word
from kbench.target.cores.traits import Core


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
        return engine + lanes + products_in_word(data_bytes, weight_bytes)

    def memory_cycles(self, reads: Traffic, writes: Traffic) -> float:
        read, written = sum(reads.values()), sum(writes.values())
        latency, cached = self.timing["memory.latency"], self.timing["data_cache.bytes"]
        fills = self._BANKS * self._LINE_BYTES / (latency + self._MISS_CYCLES)
        # Scalar accesses can go around the cache meanwhile. An output may take an input's lines,
        # so the misses of reads and of writes do not add up.
        return max(
            (read + written) / self._LINE_BYTES,
            (read - cached) / (fills + WORD_BYTES / (latency + self._UNCACHED_LOAD_CYCLES)),
            (written - cached) / (fills + WORD_BYTES),
        )


CORE = Core(
    has_data_cache=True,
    title="Kelvin",
    timing="kelvin",
    allows_misaligned=True,
    ceilings=KelvinCeilings,
    needs_flushes=True,
    has_log_instructions=True,
    uncached_alias=1 << 31,
    has_wait_states=False,
    has_kelvin_simd=True,
    simd_bytes=32,
    caches={"data_cache.bytes": "data cache", "fetch.l0_bytes": "L0 instruction cache"},
    memory_latency="memory.latency",
    caveat=(
        "The cycles follow one revision of Kelvin's RTL (March 2024), not silicon, and an "
        "assumed memory that answers in {timing[memory.latency]} cycles and serves only it."
    ),
    lacks=("a", "zaamo", "zalrsc", "c", "zca", "zcf", "f", "zve32x", "zve32f"),
    extra_instructions=("clz", "ctz", "cpop", "min", "minu", "max", "maxu"),
    errata={
        "stale-shuffle": (
            "vevn, vodd and vevnodd as .vv.m can read the last three registers of their second "
            "source before they are written; let that write finish, or use the forms without .m"
        ),
        "depthwise-clobbered": (
            "the depthwise accumulator is undefined after reset, and after vdmulh, vmulh, "
            "vmacc, vmadd, vadd3, vsha or vshl; put an adwinit before its next use"
        ),
    },
)
