"""Judges the ISA extensions and the vector length."""

from kbench.boards.selftest import plan
from kbench.boards.selftest.step import Step
from kbench.log.failures import trap_cause
from kbench.target.spec import Target

CURE = "take it out of `isa` in the target file"


def step_name(probe: str) -> str:
    return "VLEN" if probe == plan.VLEN else f"extension {probe}"


def judge_probe(target: Target, probe: str, trapped: int, cause: int, value: int) -> Step:
    name = step_name(probe)
    if probe == plan.VLEN:
        if trapped:
            return Step(name, "FAILED", "there is no vector unit; take it out of `isa`")
        bits = 8 * value  # the probe reads vlenb, which is in bytes
        if bits != target.vlen:
            return Step(name, "FAILED", f"{bits} bits, not {target.vlen}; correct `vlen`")
        return Step(name, "ok", f"{target.vlen} bits")
    if trapped:
        text = f"the core lacks all or part of it ({trap_cause(cause)} at pc {value:#010x})"
        return Step(name, "FAILED", f"{text}; {CURE}")
    if value:
        return Step(name, "FAILED", f"a wrong answer before pc {value:#010x}; fix it, or {CURE}")
    return Step(name, "ok", "executes" if probe == "zifencei" else "executes, with right answers")


def without_probes(target: Target) -> list[Step]:
    probes = plan.probes(target)
    return [
        Step(step_name(name), "untested", "kbench has no probe for it")
        for name in target.extensions
        if name not in probes
    ]
