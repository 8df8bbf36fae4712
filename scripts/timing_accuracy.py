"""Prints how close the cycle simulator is to the RTL, as the tables in docs/timing-accuracy.md.

    python scripts/timing_accuracy.py CASES.csv [KEY=VALUE ...]

Each KEY=VALUE overrides a timing parameter, as `--timing` does.
"""

import csv
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from kbench.measurement.simulation import simulate
from kbench.target.loader import load_target

TARGET = "coralnpu-mini"
TEN_WAITS = "extmem.wait_states=10"
CLOSE = 0.02


@dataclass(frozen=True)
class Counts:
    cycles: int
    instructions: int
    checksum: int


@dataclass(frozen=True)
class Replay:
    name: str
    is_kernel: bool
    is_vector: bool
    has_waits: bool
    rtl: Counts
    model: Counts

    @property
    def label(self) -> str:
        return f"`{self.name}`, 10 waits" if self.has_waits else f"`{self.name}`"

    @property
    def error(self) -> float:
        return self.model.cycles / self.rtl.cycles - 1

    @property
    def counting_error(self) -> float:
        return self.rtl.instructions / self.rtl.cycles - 1


def replay(cases: Path, timing: Sequence[str] = ()) -> Iterator[Replay]:
    """Runs each case, and again with 10 wait states where that was measured."""
    target = load_target(TARGET)
    for row in csv.DictReader(cases.read_text().splitlines()):
        for column, waits in (("cycles", []), ("cycles_axi_wait10", [TEN_WAITS])):
            if not row[column]:
                continue
            run = simulate(cases.parent / row["elf"], target, ["result:3"], [*timing, *waits])
            yield Replay(
                name=row["name"],
                is_kernel=row["kind"] == "kernel",
                is_vector="zve" in row["isa"],
                has_waits=bool(waits),
                rtl=Counts(int(row[column]), int(row["instret"]), int(row["checksum"] or "0", 16)),
                model=Counts(*run.outcome.dumps[0]),
            )


def select(replays: Sequence[Replay], *, kernels: bool, vector: bool) -> list[Replay]:
    return [r for r in replays if (r.is_kernel, r.is_vector) == (kernels, vector)]


def summary_table(replays: Sequence[Replay]) -> Iterator[str]:
    yield (
        f"| Programs | Runs | Exact | Within {CLOSE:.0%} | Mean error | Worst "
        "| Mean error of counting instructions |"
    )
    yield "| --- | ---: | ---: | ---: | ---: | ---: | ---: |"
    for kernels in (True, False):
        for vector in (False, True):
            group = select(replays, kernels=kernels, vector=vector)
            errors = [abs(r.error) for r in group]
            worst = group[errors.index(max(errors))]
            yield (
                f"| {'Vector' if vector else 'Scalar'} {'kernels' if kernels else 'micro cases'} "
                f"| {len(group)} | {errors.count(0)} | {sum(e <= CLOSE for e in errors)} "
                f"| {mean(errors):.2%} | {worst.error:+.2%} "
                f"| {mean(abs(r.counting_error) for r in group):.0%} |"
            )


def case_table(replays: Sequence[Replay]) -> Iterator[str]:
    yield "| Program | RTL cycles | Modelled | Error | Error of counting instructions |"
    yield "| --- | ---: | ---: | ---: | ---: |"
    for r in replays:
        yield (
            f"| {r.label} | {r.rtl.cycles:,} | {r.model.cycles:,} | {r.error:+.2%} "
            f"| {r.counting_error:+z.0%} |"
        )


def tables(replays: Sequence[Replay]) -> str:
    titled = {
        "Summary": summary_table(replays),
        "Vector kernels": case_table(select(replays, kernels=True, vector=True)),
        "Scalar kernels": case_table(select(replays, kernels=True, vector=False)),
        "Micro cases that are not exact": case_table(
            [r for r in replays if not r.is_kernel and r.error]
        ),
    }
    return "\n\n".join(f"## {title}\n\n" + "\n".join(rows) for title, rows in titled.items())


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(tables(list(replay(Path(sys.argv[1]), sys.argv[2:]))))
