"""Judges a memory region."""

from kbench.base.measures import Measure
from kbench.boards.selftest.records import Record
from kbench.boards.selftest.step import Step
from kbench.log.failures import trap_cause
from kbench.target.spec import Region, Target

# As in firmware/selftest/memory.cc.
_HOLDS, _FULL, _WRONG, _TRAPS, _ALIASES = range(5)

CURE = "correct its `origin` and `size` in the target file"


def step_name(region: Region) -> str:
    return f"memory {region.name}"


def judge_memory(
    target: Target, region: Region, record: Record, measure: Measure, may_be_rom: bool
) -> Step:
    verdict, address, detail, good_bytes, loads, empty, repeated, spread = record.values
    name = step_name(region)
    if verdict == _HOLDS:
        text = f"holds a pattern ({good_bytes:,} bytes tried, across its {region.size:,})"
        if loads:
            once, apart = ((total - empty) / loads for total in (repeated, spread))
            text += f"; {measure} per load: {once:.1f} of one word, {apart:.1f} of a new line"
        return Step(name, "ok", text)
    if verdict == _FULL:
        return Step(name, "untested", "the self-test leaves no room in it")
    if verdict == _ALIASES:
        other = next(each for each in target.memory if each.origin <= detail < each.end)
        cause = (
            "it is smaller than stated, or an address line is stuck"
            if other == region
            else f"it is region {other.name} again"
        )
        text = f"{address:#010x} and {detail:#010x} are the same word, so {cause}"
        return Step(name, "FAILED", f"{text}; {CURE}")
    if verdict == _TRAPS and not good_bytes and target.is_itcm(region):
        text = "the core faults on a store to its ITCM, so --load serial cannot write code there"
        return Step(name, "untested", text)
    if may_be_rom and not good_bytes and not {"data", "arena"} & set(region.holds):
        return Step(name, "untested", "it takes no stores, so it is either read-only or missing")
    cause = trap_cause(detail) if verdict == _TRAPS else f"wrong bits {detail:#010x}"
    extent = (
        f"it fails {address - region.origin:,} bytes into its {region.size:,}"
        if good_bytes
        else "it is missing, or fails from its first free word"
    )
    return Step(name, "FAILED", f"{extent} ({cause} at {address:#010x}); {CURE}")
