"""Measures the cycle simulator against Spike, for docs/reference/figures.md.

python scripts/cyclesim_speed.py

Each time is the CPU time of the bare simulator on a long run, less that on a short one. The
simulators take turns and the least time counts, so neither start-up nor other work is part of it.
"""

import resource
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import kbench
from kbench.builder.elf import Elf
from kbench.profile import trace
from kbench.runners import spike
from kbench.runners.cyclesim import job, timing

REPEATS = 5
SHORT = 1

# Spike's target with Coral NPU's timing, so that all of them run one image.
TARGET = """
base = "iss"
timing = "coralnpu"
{isa}

[[memory]]
name = "ram"
origin = 0x8000_0000
size = 0x400_0000
tightly_coupled = true
"""

# By kernels: the target's ISA, and the inferences of the long run.
BUILDS = {
    "reference": ("", 4),
    "rvv": ('isa = "rv32imf_zve32x_zicsr_zifencei_zbb"\nvlen = 128', 21),
}


@dataclass
class Run:
    command: Sequence[str | Path]
    folder: Path
    seconds: float = float("inf")

    def measure(self) -> None:
        before = _child_seconds()
        nothing = subprocess.DEVNULL
        subprocess.run(self.command, cwd=self.folder, stdin=nothing, stdout=nothing, check=True)
        self.seconds = min(self.seconds, _child_seconds() - before)

    @property
    def instructions(self) -> int:
        outcome = job.read_outcome(self.folder)
        if not outcome or outcome.stop != "tohost":
            raise SystemExit(f"the simulator did not finish: {outcome}")
        return outcome.instructions


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def runs_of(image: kbench.Image, folder: Path) -> dict[str, Run]:
    elf, target = Elf(image.elf), image.manifest.target
    runs = {"Spike": Run(spike.command(image, folder), folder)}
    for name, lines in (("cyclesim", []), ("cyclesim with `--explain`", trace.job_lines(elf))):
        own = Path(tempfile.mkdtemp(dir=folder))
        runs[name] = Run(job.write_job(own, elf, target, timing.defaults(target), more=lines), own)
    return runs


def rows(kernels: str, folder: Path) -> Iterator[str]:
    isa, inferences = BUILDS[kernels]
    target = folder / f"{kernels}.toml"
    target.write_text(TARGET.format(isa=isa))

    def prepare(repeat: int) -> dict[str, Run]:
        output = folder / f"{kernels}{repeat}"
        image = kbench.build(
            "resnet", target=target, kernels=kernels, profile=True, repeat=repeat, output=output
        )
        return runs_of(image, output)

    short, long = prepare(SHORT), prepare(inferences)
    for _ in range(REPEATS):
        for run in (*short.values(), *long.values()):
            run.measure()
    instructions = long["cyclesim"].instructions - short["cyclesim"].instructions
    speeds = {name: instructions / (long[name].seconds - short[name].seconds) for name in long}
    for name, speed in speeds.items():
        yield f"| `{kernels}` | {name} | {speed / 1e6:.0f} | {speed / speeds['Spike']:.2f} |"


def main(folder: Path) -> None:
    print("| Kernels | Simulator | Million instructions a second | Times Spike's |")
    print("|---|---|--:|--:|")
    for kernels in BUILDS:
        print(*rows(kernels, folder), sep="\n", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
