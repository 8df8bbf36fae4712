"""The cores that kbench knows. One that cyclesim can time also has a folder in sim/cores/."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Core:
    title: str = "the core"
    timing: str | None = None  # its timing model, unless the target names another
    bus: str = "the bus"  # what reaches the memory that is not tightly coupled
    has_itcm: bool = False
    # Whether a host sees its stores only after Kelvin's `flushat` or `flushall`.
    needs_flushes: bool = False
    why_not_simulated: str | None = None  # by cyclesim
    lacks: tuple[str, ...] = ()  # extensions that cyclesim executes, and its timing model cannot time


CORES = {
    "generic": Core(),  # any core with the target's ISA
    "coralnpu": Core(
        title="Coral NPU",
        timing="coralnpu",
        bus="the AXI bus",
        has_itcm=True,
        lacks=("a", "zaamo", "zalrsc", "c", "zca", "zcf"),
    ),
    "kelvin": Core(
        needs_flushes=True,
        why_not_simulated="Kelvin v1 has no measurements to model its cycles on",
    ),
}
TIMING_MODELS = {core.timing: name for name, core in CORES.items() if core.timing}


def inferred_core(halt: str, timing: str | None) -> str:
    """For a target that does not name its core."""
    if halt == "kelvin":
        return "kelvin"
    return TIMING_MODELS[timing] if timing else "generic"
