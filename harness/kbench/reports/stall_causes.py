"""What each cause of a stall is called, what it means, and what may help."""

from typing import NamedTuple

from kbench.base.text import printable


class Cause(NamedTuple):
    heading: str
    meaning: str
    cure: str


# In the order of the columns.
CAUSES = {
    "load_store": Cause("Load", "Waiting for a load's result", "loading earlier, or faster memory"),
    "load_store_busy": Cause(
        "LSU", "The load/store unit is busy", "fewer and wider accesses, or faster memory"
    ),
    "load_use": Cause("Use", "Using a load's result at once", "unrolling, or loading earlier"),
    "store_queue": Cause("Store", "Stores are waiting for the bus", "fewer and wider stores"),
    "store_replay": Cause(
        "Replay", "Loading what has just been stored", "keeping the value in a register"
    ),
    "uncached": Cause("Bus", "Waiting for memory that is not cached", "fewer and wider accesses"),
    "dependency": Cause("Dep", "Waiting for an arithmetic result", "independent accumulators"),
    "float_busy": Cause(
        "FPU", "The float unit is busy", "doing the arithmetic in vectors or in integers"
    ),
    "branch": Cause("Branch", "Fetching after a branch or jump", "unrolling"),
    "divide": Cause("Div", "Waiting for a quotient or root", "multiplying or shifting"),
    "divider_busy": Cause("DivU", "The divider is busy", "multiplying or shifting"),
    "multiplier_busy": Cause("MulU", "The multiplier is busy", "shifting, or a faster multiplier"),
    "shifter_busy": Cause("ShiftU", "The shifter is busy", "shorter shifts, or a barrel shifter"),
    "drain": Cause("Drain", "Waiting for the pipeline to empty", "fewer CSR accesses and fences"),
    "custom_issue": Cause(
        "Issue",
        "A custom instruction is waiting to start",
        "arithmetic between it and the load, store, branch or custom instruction before it",
    ),
    "fetch": Cause("Fetch", "Waiting for instructions", "putting the code in ITCM"),
    "instruction_miss": Cause("I-miss", "Waiting for instructions", "a smaller loop"),
    "data_miss": Cause("D-miss", "Waiting for the data cache to fill", "reusing data sooner"),
    "vector": Cause(
        "Vec",
        "Waiting for a vector result",
        "independent accumulators, longer register groups, or fewer moves to scalar registers",
    ),
    "vector_busy": Cause("VecU", "A vector unit is busy", "fewer vector operations"),
    "simd_result": Cause("SIMD", "Waiting for a SIMD register", "independent registers"),
    "simd_queue": Cause("SIMDU", "The SIMD units are busy", "fewer SIMD operations"),
    "engine": Cause("Engine", "A convolution engine is busy", "filling all of its lanes"),
    "custom_instruction": Cause(
        "Custom", "Waiting for a custom instruction", "more work in each call, or a lower latency"
    ),
    "device": Cause("Device", "Waiting for a device", "other work while it is busy"),
}


def heading(cause: str) -> str:
    """Any other cause that a core names is headed by its name."""
    return CAUSES[cause].heading if cause in CAUSES else printable(cause).capitalize()


def advice(cause: str) -> str:
    if not (known := CAUSES.get(cause)):
        return heading(cause)
    return f"{known.meaning} ({known.heading}): try {known.cure}"
