"""Unpacks the programs in rtl/ and reads their logs, and runs Coral NPU's on cyclesim."""

import csv
import re
import runpy
import tarfile
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import filelock

from kbench.base.digests import digest_of_file, digest_of_values
from kbench.base.files import make_folder
from kbench.base.processes import output_of
from kbench.builder.toolchain import zig_environment, zig_path
from kbench.measurement.simulation import simulate
from kbench.target.loader import load_target, with_isa

_ROOT = Path(__file__).resolve().parents[1]
FOLDER = _ROOT / "rtl/coralnpu"
_ASSEMBLY = FOLDER / "assembly"
_FLAGS = (
    *("-target", "riscv32-freestanding-none", "-mabi=ilp32", "-mno-relax", "-g0", "-nostdlib"),
    *("-mcpu=generic_rv32+m+f+zve32f+zicsr+zifencei+zbb", "-Wl,-e,_start"),
)
_FLOAT_ISA = "rv32imf_zve32f_zbb"
WHOLE = "inference"


def rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((FOLDER / name).read_text().splitlines()))


@cache
def unpacked(path: Path, *other_inputs: Path) -> Path:
    """A folder with an archive's contents, which is new whenever one of these files changes."""
    digests = list(map(digest_of_file, sorted([path, *other_inputs])))
    folder = _ROOT / ".rtl_cache" / digest_of_values(digests)
    with filelock.FileLock(make_folder(folder) / "lock"):
        if not (folder / "unpacked").exists():
            with tarfile.open(path) as archive:
                archive.extractall(folder, filter="data")
            (folder / "unpacked").touch()
    return folder


def _built_folder() -> Path:
    """The assembly cases join the archive's programs as they are asked for."""
    return unpacked(FOLDER / "compiled.tar.xz", *_ASSEMBLY.glob("*.*"))


@cache
def _generator(group: str) -> dict[str, Any]:
    return runpy.run_path(str(_ASSEMBLY / f"{group}.py"))


def program(group: str, name: str) -> Path:
    """`group` is `cases`, `more` or `operators`."""
    path = make_folder(_built_folder() / group) / f"{name}.elf"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            source, draft = Path(scratch, "case.S"), Path(scratch, "case.elf")
            source.write_text(_generator(group)["assembly"](_generator(group)["CASES"][name]))
            inputs = ("-T", _ASSEMBLY / "link.ld", _ASSEMBLY / "start.S", source)
            status, said = output_of(
                [zig_path(), "cc", *_FLAGS, *inputs, "-o", draft], env=zig_environment()
            )
            assert not status, said
            draft.replace(path)
    return path


def self_timed(group: str, name: str, timing: Sequence[str]) -> tuple[int, ...]:
    """The cycles, the instructions and the checksum that a program finds for itself."""
    target = with_isa(load_target("coralnpu-mini"), _FLOAT_ISA)
    return simulate(program(group, name), target, ["result:3"], timing).outcome.dumps[0]


def counts_in(log: str) -> dict[str, int]:
    """By the number and tag of each row, and by WHOLE."""
    found = {f"{n} {tag}": int(c) for n, tag, c in re.findall(r"(?m)^(\d+),(\w+),(\d+)", log)}
    [whole] = re.findall(r"kbench: iteration (\d+)", log)
    return {WHOLE: int(whole), **found}


def profiled(name: str, target: str, timing: Sequence[str]) -> dict[str, int]:
    """The cycles in an image's log, by the number of each row, and by `iteration`."""
    machine = FOLDER / target if target.endswith(".toml") else target
    with tempfile.TemporaryFile() as console:
        simulate(program("operators", name), machine, timing=timing, console=console.write)
        console.seek(0)
        found = re.findall(
            r"(?m)^(?:kbench: )?(\d+|iteration)(?:,\w+,| )(\d+)", console.read().decode()
        )
    return {region: int(cycles) for region, cycles in found}
