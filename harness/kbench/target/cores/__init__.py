"""One module for each core, with its `CORE`. A timed one also has a folder in sim/cores/."""

import importlib
import pkgutil

from kbench.target.cores.traits import Core

__all__ = ["CORES", "TIMING_MODELS", "Core", "inferred_core"]

CORES: dict[str, Core] = {
    module.name.replace("_", "-"): importlib.import_module(f"{__name__}.{module.name}").CORE
    for module in pkgutil.iter_modules(__path__)
    if module.name != "traits"
}
TIMING_MODELS = {core.timing: name for name, core in CORES.items() if core.timing}


def inferred_core(halt: str, timing: str | None) -> str:
    """For a target that does not name its core."""
    if halt == "kelvin":
        return "kelvin"
    return TIMING_MODELS[timing] if timing else "generic"
