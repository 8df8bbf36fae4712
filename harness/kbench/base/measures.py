"""What `mcycle` counted. It is shown with every number."""

from typing import Literal

Measure = Literal["instructions", "modelled cycles", "cycles", "ticks"]

MEANINGS: dict[Measure, str] = {
    "instructions": "counts instructions, not cycles: it has no pipeline, cache or memory timing",
    "modelled cycles": "gives cycles from a timing model of the core, not from hardware",
    "cycles": "gives the core's clock cycles",
    "ticks": "gives ticks of a timer whose unit is not known",
}

# Where a simulator's samples vary, the model's state is the cause, and every run repeats it.
EXACT_MEASURES = ("instructions", "modelled cycles")
