"""The cores that kbench knows. One that cyclesim can time also has a folder in sim/cores/."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kbench.target.ceilings import Ceilings, CoralNpuCeilings, KelvinCeilings


@dataclass(frozen=True, kw_only=True)
class Core:
    title: str = "the core"
    timing: str | None = None  # its timing model, unless the target names another
    bus: str = "the bus"  # what reaches the memory that is not tightly coupled
    has_itcm: bool = False
    # Whether a host sees its stores only after Kelvin's `flushat` or `flushall`.
    needs_flushes: bool = False
    has_log_instructions: bool = False
    allows_misaligned: bool = False  # loads and stores; RISC-V lets a core trap on them
    may_round_mtvec: bool = False  # down to as much as 256 bytes, as Ibex does
    may_have_mcountinhibit: bool = False
    uncached_alias: int = 0  # what is added to an address to go around the data cache
    has_wait_states: bool = True  # or else its model has one latency for all memory
    caveat: str | None = None  # what every modelled result must say
    lacks: tuple[str, ...] = ()  # of the extensions that cyclesim executes
    # What it has of an extension that it lacks as a whole, and that a compiler cannot be told of.
    extra_instructions: tuple[str, ...] = ()
    # What it does against the specification, and the cure, by the name that cyclesim gives that.
    errata: Mapping[str, str] = field(default_factory=dict)
    divides_low: bool = False  # whether a float quotient or root can be one step low
    has_data_cache: bool = False
    simd_bytes: int = 0  # the width of its own vector registers, where they are not RVV's
    # The timing parameters that advice may change: each cache's size, and the memory's latency.
    caches: Mapping[str, str] = field(default_factory=dict)
    memory_latency: str | None = None
    ceilings: type[Ceilings] | None = None  # without them, its operators get no floor


CORES = {
    # Any core with the target's ISA.
    "generic": Core(may_round_mtvec=True, may_have_mcountinhibit=True),
    "coralnpu": Core(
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
                "vmv.x.s does not extend the sign of an 8-bit or 16-bit element; "
                "widen the vector first"
            ),
            "vl-reads-zero": "the vl CSR reads as 0 when it is 128; use what vsetvli returns",
            "whole-register-vill": (
                "a whole-register load traps, and a store hangs, while vill is set, as after "
                "reset; put a vsetvli before it"
            ),
        },
        divides_low=True,
    ),
    "kelvin": Core(
        has_data_cache=True,
        title="Kelvin",
        timing="kelvin",
        allows_misaligned=True,
        ceilings=KelvinCeilings,
        needs_flushes=True,
        has_log_instructions=True,
        uncached_alias=1 << 31,
        has_wait_states=False,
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
    ),
}
TIMING_MODELS = {core.timing: name for name, core in CORES.items() if core.timing}


def inferred_core(halt: str, timing: str | None) -> str:
    """For a target that does not name its core."""
    if halt == "kelvin":
        return "kelvin"
    return TIMING_MODELS[timing] if timing else "generic"
