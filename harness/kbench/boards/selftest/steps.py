"""Turns the records that follow the hello into steps, as they come."""

from collections.abc import Iterator

from kbench.base import progress
from kbench.base.measures import Measure
from kbench.boards.selftest import counter, extensions, memory, plan
from kbench.boards.selftest.records import Record, Records, Stopped
from kbench.boards.selftest.step import Step
from kbench.runners.serial.port import Line
from kbench.target.spec import Target

_COUNTER_CURE = "use a core that has mcycle and mcycleh, and lets them be written"


def follow_steps(target: Target, line: Line, records: Records, may_be_rom: bool) -> Iterator[Step]:
    """Raises Damaged, and never judges a record that is in doubt."""
    name = cure = ""

    def take(word: str, step: str, cure_if_stopped: str) -> Record:
        nonlocal name, cure
        name, cure = step, cure_if_stopped
        progress.detail(step)
        return records.take(word)

    try:
        values = take("counter", "counter", _COUNTER_CURE).values
        measure: Measure = "instructions" if values[-1] else "cycles"
        measure = "ticks" if target.timer_hz else measure
        yield (step := counter.judge_any_counter(target, *values))
        if step.status == "ok":
            carry = take("carry", "carry", _COUNTER_CURE).values
            yield counter.OWN_CARRY if target.has_own_counter else counter.judge_carry(*carry)
            slow = "if the core is slow, set `clock_hz` or raise --timeout"
            [has_clock] = take("clock", "clock", slow).values
            ticks = [take("tick", "clock", slow) for _ in range(plan.TICKS)] if has_clock else []
            line_seconds = line.seconds_for(counter.TICK_BYTES * len(ticks))
            yield counter.judge_clock(target, ticks, line_seconds)
        else:
            needs = f"it needs {counter.name_of(target)}"
            yield from (Step(each, "untested", needs) for each in ("carry", "clock"))
        for region in plan.regions(target):
            record = take("memory", memory.step_name(region), memory.CURE)
            yield memory.judge_memory(target, region, record, measure, may_be_rom)
        for probe in plan.probes(target):
            record = take("extension", extensions.step_name(probe), extensions.CURE)
            yield extensions.judge_probe(target, probe, *record.values)
        yield from extensions.without_probes(target)
    except Stopped as how:
        yield Step(name, "FAILED", f"{how} in this step, so no later one ran; {cure}")
