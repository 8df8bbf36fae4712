"""Prints how close the cycle simulator is to the RTL, for docs/reference/figures.md.

    python scripts/timing_accuracy.py [KEY=VALUE ...]

Each KEY=VALUE overrides a timing parameter, as `--timing` does.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from statistics import mean

from rtl_programs import profiled, rows, self_timed

CLOSE = 0.02
NOTABLE = 0.005  # a run that is further off is listed


@dataclass(frozen=True)
class Replay:
    group: str
    name: str
    waits: int
    rtl: int
    model: int
    rtl_facts: tuple[int, ...] = ()  # the instructions and the checksum, which must agree
    model_facts: tuple[int, ...] = ()

    @property
    def label(self) -> str:
        return f"`{self.name}`, {self.waits} waits" if self.waits else f"`{self.name}`"

    @property
    def error(self) -> float:
        return self.model / self.rtl - 1


def _group(row: dict[str, str]) -> str:
    unit = (
        "Vector float" if "zve32f" in row["isa"] else "Vector" if "zve" in row["isa"] else "Scalar"
    )
    if row["kind"] == "kernel":
        return f"{unit} kernels"
    return f"{unit} micro cases, {'first' if row['set'] == 'cases' else 'second'} set"


def replay_programs(timing: Sequence[str] = ()) -> list[Replay]:
    def replay(row: dict[str, str]) -> Replay:
        waits = f"extmem.wait_states={row['waits']}"
        cycles, *facts = self_timed(row["set"], row["program"], [*timing, waits])
        due = int(row["instructions"]), int(row["checksum"] or "0", 16)
        return Replay(
            _group(row),
            row["program"],
            int(row["waits"]),
            int(row["cycles"]),
            cycles,
            due,
            (*facts,),
        )

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(replay, rows("programs.csv")))


def replay_operators(timing: Sequence[str] = ()) -> Iterator[Replay]:
    on_bus = {row["image"] for row in rows("images.csv") if "code in itcm" not in row["memory"]}
    runs = groupby(rows("operators.csv"), lambda row: (row["image"], row["target"], row["waits"]))
    for (image, target, waits), regions in runs:
        cycles = profiled(image, target, [*timing, f"extmem.wait_states={waits}"])
        group = f"Operators, code {'on the bus' if image in on_bus else 'in the ITCM'}"
        for row in regions:
            name = " ".join(filter(None, [image, row["region"], row["operator"]]))
            yield Replay(group, name, int(waits), int(row["cycles"]), cycles[row["region"]])


def summary_table(replays: Sequence[Replay]) -> Iterator[str]:
    yield (
        f"| Programs | Runs | Exact | Within {CLOSE:.0%} | Mean error | Worst "
        "| Mean error of counting instructions |"
    )
    yield "| --- | ---: | ---: | ---: | ---: | ---: | ---: |"
    for name in sorted({each.group for each in replays}):
        group = [each for each in replays if each.group == name]
        errors = [abs(each.error) for each in group]
        counting = [abs(each.rtl_facts[0] / each.rtl - 1) for each in group if each.rtl_facts]
        yield (
            f"| {name} | {len(group)} | {errors.count(0)} | {sum(e <= CLOSE for e in errors)} "
            f"| {mean(errors):.2%} | {group[errors.index(max(errors))].error:+.2%} "
            f"| {f'{mean(counting):.0%}' if counting else ''} |"
        )


def case_table(replays: Sequence[Replay]) -> Iterator[str]:
    yield "| Program | RTL cycles | Modelled | Error |"
    yield "| --- | ---: | ---: | ---: |"
    for each in replays:
        yield f"| {each.label} | {each.rtl:,} | {each.model:,} | {each.error:+.2%} |"


def tables(replays: Sequence[Replay]) -> list[str]:
    """The summary, and the runs that are furthest off."""
    notable = [each for each in replays if abs(each.error) > NOTABLE]
    return ["\n".join(summary_table(replays)), "\n".join(case_table(notable))]


if __name__ == "__main__":
    print(*tables([*replay_programs(sys.argv[1:]), *replay_operators(sys.argv[1:])]), sep="\n\n")
