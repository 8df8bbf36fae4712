"""Prints how close kelvin-timed is to Kelvin's RTL, for docs/reference/figures.md.

python scripts/kelvin_accuracy.py
"""

import csv
import math
import os
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from kbench.base.errors import RunError
from kbench.measurement.simulation import simulate
from rtl_programs import counts_in, unpacked

_ROOT = Path(__file__).resolve().parents[1]
FOLDER = _ROOT / "rtl/kelvin"
IMAGES = _ROOT.parent / "shared/timing/kelvin"
TARGET = "kelvin-timed"
_COLUMN_ENDINGS = {3: "", 20: "_lat20"}  # by the memory's latency
_LOG_WORDS = 512

Row = dict[str, str]
Item = TypeVar("Item")
Found = TypeVar("Found")


@dataclass(frozen=True)
class Count:
    group: str
    name: str
    rtl: int
    model: int | None  # None if the model refuses the program
    has_right_output: bool = True

    @property
    def error(self) -> float:
        return math.inf if self.model is None else self.model / self.rtl - 1


def rows(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines()))


def archived(name: str) -> Path:
    return unpacked(FOLDER / "compiled.tar.xz") / name


def _joined(replay: Callable[[Item], list[Found]], items: Sequence[Item]) -> list[Found]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [found for each in pool.map(replay, items) for found in each]


def _bytes(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)


def replay_instructions() -> list[tuple[str, bool]]:
    """Each test's instruction, and whether it gave the RTL's bytes."""
    tests = rows(archived("vectors.csv"))

    def replay(program: str) -> list[tuple[str, bool]]:
        due = archived(f"expected/{program}.bin").read_bytes()
        done = simulate(archived(f"elf/{program}.elf"), TARGET, [f"out:{len(due) // 4}"])
        found = _bytes(done.outcome.dumps[0])
        return [
            (row["instruction"], found[start:end] == due[start:end])
            for row in tests
            if row["program"] == program
            for start, end in [(int(row["offset"]), int(row["offset"]) + int(row["length"]))]
        ]

    return _joined(replay, sorted({row["program"] for row in tests}))


def _self_timed(row: Row, latency: int) -> tuple[int | None, int | None, bool]:
    """The cold and the warm cycles, and whether the output is the RTL's."""
    symbols = ["result:2", "out"] if row["checksum"] else ["result:2"]
    try:
        done = simulate(archived(row["elf"]), TARGET, symbols, [f"memory.latency={latency}"])
    except RunError:
        return None, None, True
    (cold, warm), *outputs = done.outcome.dumps
    return cold, warm, all(zlib.crc32(_bytes(out)) == int(row["checksum"], 16) for out in outputs)


def replay_cases() -> list[Count]:
    def replay(row: Row) -> list[Count]:
        unit = "SIMD" if int(row["simd_instructions"]) else "Scalar"
        group = f"{unit} {'kernels' if row['kind'] == 'kernel' else 'micro cases'}"
        counts = []
        for latency, ending in _COLUMN_ENDINGS.items():
            if not row[f"cycles{ending}"]:
                continue
            cold, warm, is_right = _self_timed(row, latency)
            for state, column, cycles in (("cold", "cycles_cold", cold), ("warm", "cycles", warm)):
                name = f"`{row['name']}`, {state}, latency {latency}"
                counts.append(Count(group, name, int(row[column + ending]), cycles, is_right))
        return counts

    return _joined(replay, rows(FOLDER / "cases.csv"))


def replay_images() -> list[Count]:
    def replay(image: list[Row]) -> list[Count]:
        request = f"{image[0]['log_address']}:{_LOG_WORDS}"
        length, *text = simulate(IMAGES / image[0]["elf"], TARGET, [request]).outcome.dumps[0]
        found = counts_in(_bytes(text)[:length].decode())
        return [
            Count(
                "kbench's images",
                f"`{row['model']}`, {row['row']}",
                int(row["cycles"]),
                found[row["row"]],
            )
            for row in image
        ]

    by_image = groupby(rows(FOLDER / "images.csv"), lambda row: row["elf"])
    return _joined(replay, [list(image) for _, image in by_image])


def ending_of(name: str) -> str:
    """How a program of hangs.csv ends."""
    try:
        done = simulate(archived(f"elf/{name}.elf"), TARGET, timeout=10)
    except RunError as error:
        return str(error)
    return f"halts after {done.outcome.cycles} cycles"


def tables(counts: Sequence[Count]) -> Iterator[str]:
    yield "| Programs | Counts | Exact | Within 1% | Within 2% | Worst that ran |"
    yield "|---|--:|--:|--:|--:|--:|"
    for group in sorted({count.group for count in counts}):
        errors = [count.error for count in counts if count.group == group]
        within = (sum(abs(error) <= bound for error in errors) for bound in (0, 0.01, 0.02))
        worst = max(filter(math.isfinite, errors), key=abs, default=math.inf)
        cells = (group, len(errors), *within, f"{worst:+.1%}" if worst else "0")
        yield f"| {' | '.join(map(str, cells))} |"
    if inexact := [count for count in counts if count.error]:
        yield from ("", "| Count that differs | RTL | Model |", "|---|--:|--:|")
        for each in inexact:
            model = "refused" if each.model is None else f"{each.model:,}"
            yield f"| {each.name} | {each.rtl:,} | {model} |"


def main() -> None:
    tests = replay_instructions()
    print(f"{sum(same for _, same in tests):,} of {len(tests):,} tests give the RTL's bytes.\n")
    counts = replay_cases() + (replay_images() if IMAGES.is_dir() else [])
    print(*tables(counts), "", sep="\n")
    if not IMAGES.is_dir():
        print("kbench's own images are left out, since the repository does not carry them.")
    for count in counts:
        if not count.has_right_output:
            print(f"{count.name} computes a wrong output.")
    for row in rows(FOLDER / "hangs.csv"):
        print(f"{row['name']} {row['on_the_rtl']} on the RTL. Here: {ending_of(row['name'])}")


if __name__ == "__main__":
    main()
