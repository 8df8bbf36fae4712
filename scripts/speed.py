"""Measures kbench's own speed and memory, for docs/reference/figures.md.

    python scripts/speed.py

It starts from an empty cache in a temporary folder. Run it on an idle Linux machine.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import kbench
from kbench.base import resources
from kbench.builder.elf import Elf
from kbench.runners import spike
from kbench.runners.cyclesim import timing
from kbench.runners.cyclesim.job import write_job

REPEATS = 5
KBENCH = Path(sys.executable).with_name("kbench")


def measure(command: Sequence[object]) -> tuple[float, float]:
    """Seconds, and the peak MB of the largest single process that the command ran."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(list(map(str, command)), stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def repeated(command: Callable[[int], Sequence[object]]) -> tuple[float, float]:
    seconds, megabytes = zip(*(measure(command(turn)) for turn in range(REPEATS)), strict=True)
    return statistics.median(seconds), max(megabytes)


def show(what: str, figures: tuple[float, float]) -> None:
    seconds, megabytes = figures
    print(f"| {what} | {seconds:.2f} s | {megabytes:.0f} MB |", flush=True)


def overhead(run: Sequence[object], bare: Sequence[object]) -> tuple[float, float]:
    measure([KBENCH, "run", *run])  # the first asks Google's interpreter, and the rest are warm
    seconds, megabytes = repeated(lambda _: [KBENCH, "run", *run])
    return seconds - repeated(lambda _: bare)[0], megabytes


def main() -> None:
    print("| What | Time | Peak memory |\n|---|--:|--:|")
    show("First ever `kbench run --profile kws`", measure([KBENCH, "run", "--profile", "kws"]))
    build = [KBENCH, "build", "--profile", "soundstream"]
    show("Next model, whose kernels are all new (`soundstream`)", measure(build))
    new = repeated(lambda turn: [*build, "--seed", turn + 1])
    show("A new model whose kernels are cached", new)
    show("An unchanged build", repeated(lambda _: build))
    image = kbench.build("soundstream", profile=True)
    bare = spike.command(image, Path.cwd())
    show("What `kbench run` adds to bare Spike", overhead(build[2:], bare))
    for model, kernels in (("soundstream", "rvv"), ("resnet", "reference")):
        image = kbench.build(model, profile=True, target="coralnpu", kernels=kernels)
        target = image.manifest.target
        job = write_job(Path.cwd(), Elf(image.elf), target, timing.defaults(target))
        run = [model, "--profile", "--target=coralnpu", f"--kernels={kernels}"]
        show(f"What it adds to bare cyclesim (`{model}`, `{kernels}`)", overhead(run, job))
    show("`kbench --help`", repeated(lambda _: [KBENCH, "--help"]))


if __name__ == "__main__":
    compileall.compile_dir(resources.PACKAGE, quiet=1)  # as pip does, unless it is editable
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KBENCH_CACHE"] = f"{scratch}/cache"
        os.chdir(scratch)
        main()
