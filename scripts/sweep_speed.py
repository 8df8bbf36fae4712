"""Times a sweep on one core, on two, and unchanged; and the reports of 1,000 results."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kbench
from kbench.sweeps.rows import Row
from kbench.sweeps.sweep import write_outputs

GRID = "kws resnet vww ad soundstream --target coralnpu --kernels reference --kernels rvv --profile"


def sweep(folder: Path, jobs: int, seed: int) -> float:
    command = [sys.executable, "-m", "kbench", "sweep", *GRID.split(), "--iterations=1"]
    command += [f"--jobs={jobs}", f"--seed={seed}", f"--output={folder}"]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def overview(result: kbench.Result, folder: Path) -> float:
    folder.mkdir()
    rows = [Row(f"r{n}", f"m{n // 20}", f"c{n % 20}", {}, result, None) for n in range(1000)]
    for row in rows:
        (folder / f"{row.name}.json").write_text(result.to_json())
    start = time.perf_counter()
    write_outputs(rows, folder)
    return time.perf_counter() - start


def main() -> None:
    seed = int.from_bytes(os.urandom(3))  # a new input, so that no result is in the cache
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        sweep(root / "warm", 2, seed)
        one, two = (sweep(root / str(jobs), jobs, seed + jobs) for jobs in (1, 2))
        print(f"--jobs 1: {one:.1f} s, --jobs 2: {two:.1f} s, {one / two:.2f} times as fast")
        print(f"unchanged: {sweep(root / '2', 2, seed + 2):.1f} s")
        result = kbench.load(root / "2/soundstream-reference.json")
        print(f"1,000 results: {overview(result, root / 'many'):.1f} s")


if __name__ == "__main__":
    main()
