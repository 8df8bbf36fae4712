"""Prints how close the in-order model is to VexRiscv's RTL, for docs/reference/figures.md.

python scripts/vexriscv_accuracy.py [--kept-aside] [--every-count] [NAME...]
python scripts/vexriscv_accuracy.py --measure BUILD [--kept-aside] [NAME...]

The first runs the stored images on cyclesim. The second builds them anew, runs them on the benches
that examples/vexriscv-rtl made in BUILD, and stores the images and their counts.
"""

import argparse
import csv
import io
import json
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path

from msgspec.structs import replace

import kbench
from kbench.base.files import make_folder, write_atomically
from kbench.measurement.simulation import simulate
from kbench.runtimes.builtin.instruction_starter import new_instruction
from kbench.target.loader import load_target
from rtl_programs import WHOLE, counts_in
from vexriscv_programs import PROGRAMS, Program

_ROOT = Path(__file__).resolve().parents[1]
FOLDER = _ROOT / "rtl/vexriscv"
_PUBLISHED_IMAGES = _ROOT / ".rtl_cache/vexriscv"  # their weights are not ours to commit
CORES = {"vexriscv": "FullCfu", "vexriscv-imac": "IMAC"}
WAIT_STATES = (0, 6)
LEAST_OPERATOR = 10_000
_COLUMNS = ("program", "target", "wait_states", "row", "cycles")

Row = dict[str, str]


@dataclass(frozen=True)
class Count:
    program: str
    target: str
    wait_states: int
    row: str
    rtl: int
    model: int

    @property
    def error(self) -> float:
        return self.model / self.rtl - 1

    @property
    def is_judged(self) -> bool:
        return self.row == WHOLE or self.rtl > LEAST_OPERATOR

    @property
    def is_out_of_bounds(self) -> bool:
        return self.is_judged and abs(self.error) > (0.02 if self.row == WHOLE else 0.03)


class Store:
    """The counts and the images of the programs that are kept aside, or of the others."""

    def __init__(self, kept_aside: bool) -> None:
        self.programs = [each for each in PROGRAMS if each.is_kept_aside == kept_aside]
        self._counts = FOLDER / f"{'kept_aside' if kept_aside else 'modelled_on'}.csv"
        self._archive = self._counts.with_suffix(".tar.xz")
        self.rows: list[Row] = []
        self._images: dict[str, bytes] = {}
        if self._counts.exists():
            self.rows = list(csv.DictReader(self._counts.read_text().splitlines()))
            with tarfile.open(self._archive) as archive:
                files = {name: archive.extractfile(name) for name in archive.getnames()}
                self._images = {name: file.read() for name, file in files.items() if file}

    def image(self, program: str, target: str, wait_states: str) -> bytes | None:
        name = f"{program}.{target}.{wait_states}.elf"
        local = _PUBLISHED_IMAGES / name
        return self._images.get(name) or (local.read_bytes() if local.exists() else None)

    def renew(self, program: Program, rows: list[Row], images: dict[str, bytes]) -> None:
        self.rows = [row for row in self.rows if row["program"] != program.name] + rows
        if program.is_published:
            for name, image in images.items():
                write_atomically(make_folder(_PUBLISHED_IMAGES) / name, image)
        else:
            self._images |= images
            packed = io.BytesIO()
            with tarfile.open(fileobj=packed, mode="w:xz") as archive:
                for name, image in sorted(self._images.items()):
                    entry = tarfile.TarInfo(name)
                    entry.size = len(image)
                    archive.addfile(entry, io.BytesIO(image))
            write_atomically(self._archive, packed.getvalue())
        lines = [_COLUMNS, *([row[column] for column in _COLUMNS] for row in self.rows)]
        write_atomically(self._counts, "".join(f"{','.join(line)}\n" for line in lines).encode())


def _without_debug_data(elf: Path) -> bytes:
    subprocess.run(["riscv64-unknown-elf-strip", "--strip-debug", elf], check=True)
    return elf.read_bytes()


def _with_instruction(program: Program, target: str, kernels: Path) -> Path:
    """Starts the kernels, and gives the target file that has their instruction."""
    model = program.model
    if isinstance(model, bytes):
        write_atomically(make_folder(kernels) / "model.tflite", model)
        model = kernels / "model.tflite"
    for operator in program.accelerated:
        file, _ = new_instruction(operator, model, kernels, target)
    return file


def measure(program: Program, benches: Path, store: Store) -> None:
    rows, images = [], {}
    for target, wait_states in product(program.targets, WAIT_STATES):
        with tempfile.TemporaryDirectory() as scratch:
            words = [str(benches / CORES[target] / "bench"), f"+wait_states={wait_states}", "{elf}"]
            file = Path(scratch, "rtl.toml")
            file.write_text(
                f'base = "{target}"\nrunner = "command"\n'
                f'command = {{ arguments = {json.dumps(words)}, measure = "cycles" }}\n'
            )
            options = {"profile": True, "checksums_only": True, **program.options}
            if program.accelerated:
                options["kernels"] = Path(scratch, "kernels")
                file = _with_instruction(program, str(file), options["kernels"])
            image = kbench.build(program.model, target=file, output=Path(scratch, "out"), **options)
            result = kbench.run(image, timeout=3600)
            assert result.outputs == "match" and result.log, (program.name, result.outputs_reason)
            images[f"{program.name}.{target}.{wait_states}.elf"] = _without_debug_data(image.elf)
            for row, cycles in counts_in(Path(result.log).read_text()).items():
                cells = (program.name, target, wait_states, row, cycles)
                rows.append(dict(zip(_COLUMNS, map(str, cells), strict=True)))
    store.renew(program, rows, images)


def _modelled(program: Program, image: bytes, name: str, wait_states: int) -> dict[str, int]:
    log = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        source = _with_instruction(program, name, Path(scratch)) if program.accelerated else name
        target, elf = load_target(source), Path(scratch, "image.elf")
        memory = tuple(replace(region, wait_states=wait_states) for region in target.memory)
        elf.write_bytes(image)
        simulate(elf, replace(target, memory=memory), console=log.write)
    return counts_in(log.getvalue().decode())


def replay(store: Store, names: Sequence[str] = ()) -> list[Count]:
    """Leaves out a published model unless it was measured on this machine."""
    counts, programs = [], {each.name: each for each in store.programs}
    runs = groupby(store.rows, lambda row: (row["program"], row["target"], row["wait_states"]))
    for (program, target, waits), rows in runs:
        if (not names or program in names) and (image := store.image(program, target, waits)):
            found = _modelled(programs[program], image, target, int(waits))
            counts += [
                Count(
                    program, target, int(waits), row["row"], int(row["cycles"]), found[row["row"]]
                )
                for row in rows
            ]
    return counts


def _summary(counts: Sequence[Count]) -> Iterator[object]:
    worst = max((count.error for count in counts), key=abs, default=0)
    yield from (len(counts), sum(not count.error for count in counts))
    yield f"{worst:+.2%}" if worst else "0"


def tables(counts: Sequence[Count], every_count: bool) -> Iterator[str]:
    yield "| Target | Wait states | Models | Exact | Worst | Operators | Exact | Worst |"
    yield "|---|--:|--:|--:|--:|--:|--:|--:|"
    for run in product(CORES, WAIT_STATES):
        judged = [
            each for each in counts if (each.target, each.wait_states) == run and each.is_judged
        ]
        wholes = _summary([each for each in judged if each.row == WHOLE])
        operators = _summary([each for each in judged if each.row != WHOLE])
        yield f"| `{run[0]}` | {' | '.join(map(str, (run[1], *wholes, *operators)))} |"
    if listed := [each for each in counts if every_count or each.is_out_of_bounds]:
        yield from ("", "| Count | RTL | Model | Error |", "|---|--:|--:|--:|")
        for each in listed:
            name = f"`{each.program}`, {each.row}, `{each.target}`, {each.wait_states} wait states"
            yield f"| {name} | {each.rtl:,} | {each.model:,} | {each.error:+.2%} |"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--kept-aside", action="store_true")
    parser.add_argument("--every-count", action="store_true")
    parser.add_argument("--measure", type=Path)
    given = parser.parse_args()
    store = Store(given.kept_aside)
    known = [program.name for program in store.programs]
    if unknown := set(given.names) - set(known):
        parser.error(f"there is no program {min(unknown)}; choose from {', '.join(known)}")
    chosen = [each for each in store.programs if each.name in (given.names or known)]
    if given.measure:
        for program in chosen:
            measure(program, given.measure.resolve(), store)
            print(f"Measured {program.name}", flush=True)
        return
    counts = replay(store, given.names)
    print(*tables(counts, given.every_count), sep="\n")
    if absent := {each.name for each in chosen} - {count.program for count in counts}:
        print(f"\nLeft out until --measure makes their images: {', '.join(sorted(absent))}")


if __name__ == "__main__":
    main()
