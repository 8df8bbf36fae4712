"""Measures how fast Kelvin is simulated, against Spike, for docs/reference/figures.md.

python scripts/kelvin_speed.py [MODEL...]

Each time is the CPU time of the bare simulator on a long run, less that on a short one.
"""

import sys
import tempfile
from pathlib import Path

import kbench
from cyclesim_speed import Run
from kbench.builder.elf import Elf
from kbench.runners import spike
from kbench.runners.cyclesim import job, timing

REPEATS = 3
SHORT, LONG = 1, 4


def inference_seconds(model: str, target: str, kernels: str) -> float:
    runs = []
    with tempfile.TemporaryDirectory() as scratch:
        for count in (SHORT, LONG):
            folder = Path(scratch, str(count))
            image = kbench.build(
                model, target=target, kernels=kernels, iterations=count, warmup=0, output=folder
            )
            machine = image.manifest.target
            if machine.timing:
                command = job.write_job(folder, Elf(image.elf), machine, timing.defaults(machine))
                runs.append(Run(command, folder))
            else:
                runs.append(Run(spike.command(image, folder), folder))
        for run in runs * REPEATS:
            run.measure()
    return (runs[1].seconds - runs[0].seconds) / (LONG - SHORT)


def main(models: list[str]) -> None:
    print("| One inference | Scalar on Spike | Scalar, timed | Of Spike's speed | SIMD, timed |")
    print("|---|--:|--:|--:|--:|")
    for model in models:
        bare = inference_seconds(model, "iss", "reference")
        scalar = inference_seconds(model, "kelvin-timed", "reference")
        simd = inference_seconds(model, "kelvin-timed", "kelvin")
        figures = f"{bare:.2f} s | {scalar:.2f} s | {bare / scalar:.2f} | {simd:.2f} s"
        print(f"| `{Path(model).stem}` | {figures} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["resnet"])
