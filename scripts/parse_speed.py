"""Measures `kbench parse` on large captures, for docs/reference/figures.md.

python scripts/parse_speed.py
"""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from speed import KBENCH, measure

HEADER = '"Event","Tag","Ticks"\r\n'
NET = [(tag, 1000 + 7919 * n * n) for n, tag in enumerate(["CONV_2D", "ADD", "RELU", "MUL"] * 3)]
NET.append(("SOFTMAX", 4580))


def tables(prefix: str = "") -> Iterator[str]:
    rows = (f"{prefix}{n},{tag},{ticks}\r\n" for n, (tag, ticks) in enumerate(NET))
    return itertools.repeat(prefix + HEADER + "".join(rows))


def one_table() -> Iterator[str]:
    yield HEADER
    for n, (tag, ticks) in enumerate(itertools.cycle(NET)):
        yield f"{n},{tag},{ticks}\r\n"


def noise() -> Iterator[str]:
    yield next(tables())
    yield from itertools.repeat("12:00:01.2345 [INFO] wifi: scanning channel 11, rssi -67 dBm\r\n")


def show(what: str, pieces: Iterator[str], megabytes: float, path: Path) -> None:
    with path.open("w", newline="") as stream:
        left = megabytes * 1e6
        while left > 0:
            left -= stream.write(next(pieces))
    seconds, memory = measure([KBENCH, "parse", path, "--json", "-"])
    print(f"| {what} | {megabytes:g} MB | {seconds:.1f} s | {memory:.0f} MB |", flush=True)


def main(path: Path) -> None:
    print("| Capture | Size | Time | Peak memory |\n|---|--:|--:|--:|")
    for megabytes in (0.5, 5, 100):
        show("One table that is never cleared", one_table(), megabytes, path)
    show("A table for each inference", tables(), 100, path)
    show(
        "The same behind Zephyr's logger",
        tables("[00:00:01.234,567] \x1b[0m<inf> app: "),
        100,
        path,
    )
    show("One table, then noise", noise(), 100, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "capture.log"))
