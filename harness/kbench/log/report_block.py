"""Reads the report that kbench's firmware prints between `begin` and `end`."""

import struct
import zlib
from collections import defaultdict
from collections.abc import Sequence

from kbench.base.measures import Measure
from kbench.log.readout import Digest, Event, OutputSample, Readout
from kbench.log.repeats import merged

PREFIX = "kbench: "
FORMAT_VERSION = 1
CSV_HEADER = '"Event","Tag","Ticks"'


def damage(lines: Sequence[str], count: int, crc: int) -> str | None:
    """How `lines`, from `begin` on, fail the count and the sum on the `end` line."""
    if len(lines) != count:
        return f"it has {len(lines):,} lines where {count:,} were sent"
    if zlib.crc32("".join(f"{line}\n" for line in lines).encode(errors="replace")) != crc:
        return "its checksum is wrong"
    return None


def read_report(lines: Sequence[str]) -> Readout:
    """Raises ValueError on a line that no firmware prints."""
    fields: dict[str, list[str]] = defaultdict(list)
    tables: list[tuple[list[tuple[str, int]], dict[int, int]]] = []  # rows, and how they nest
    outputs: list[tuple[Digest, bytearray]] = []
    for line in lines:
        if line.startswith(PREFIX):
            key, _, value = line.removeprefix(PREFIX).partition(" ")
            if key == "output":
                outputs.append((_digest(value), bytearray()))
            elif key == "data" and outputs:
                outputs[-1][1].extend(bytes.fromhex(value))
            elif key == "nested" and tables:
                row, count = map(int, value.split())
                tables[-1][1][row] = count
            else:
                fields[key].append(value)
        elif line == CSV_HEADER:
            tables.append(([], {}))
        elif not tables:
            raise ValueError("a row has no header")
        else:
            tag, _, ticks = line.partition(",")[2].rpartition(",")
            tables[-1][0].append((tag, int(ticks)))

    def number(key: str) -> int | None:
        return int(fields[key][0]) if fields[key] else None

    if len(tables) not in (0, len(fields["iteration"])):
        raise ValueError("there is not one profile for each inference")
    timed: Measure | None = "ticks" if number("timer-hz") else None
    return Readout(
        iterations=tuple(map(int, fields["iteration"])),
        events=merged([_nest(rows, nested, 0, len(rows)) for rows, nested in tables]),
        measure="instructions" if number("counts-instructions") else timed,
        build_id=fields["begin"][0].split()[-1],
        model_name=next(iter(fields["model"]), None),
        setup=number("setup"),
        warmup=number("warmup"),
        first=number("first"),
        arena=number("arena"),
        stack=number("stack"),
        event_cost=number("event-cost"),
        event_cost_inside=number("event-cost-inside"),
        declined=_declined(fields["declined"]),
        counters=_counters(fields["counter"]),
        lacked_counters=tuple(fields["no-counter"]),
        counter_bits=number("counter-bits"),
        timer_hz=number("timer-hz"),
        checked_operators=number("operators"),
        history=number("history"),
        unsteady_operator=number("unsteady"),
        stray_operator=number("stray"),
        digests=tuple(_digest(word) for line in fields["digests"] for word in line.split()),
        outputs=tuple(OutputSample(digest, bytes(head)) for digest, head in outputs),
    )


def _counters(values: list[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for name, count in map(str.split, values):
        found.setdefault(name, []).append(int(count))
    return found


def _declined(values: list[str]) -> dict[tuple[int, int], list[str]]:
    found: dict[tuple[int, int], list[str]] = {}
    for subgraph, operator, reason in (value.split(" ", 2) for value in values):
        reasons = found.setdefault((int(subgraph), int(operator)), [])
        reasons.append(reason[1:-1] or "no reason given")
    return found


def _digest(word: str) -> Digest:
    crc, _, magnitude = word.partition("/")
    # The magnitude is the bits of a float32, in eight hex digits.
    value = struct.unpack(">f", bytes.fromhex(magnitude.zfill(8)[:8]))[0] if magnitude else None
    return Digest(int(crc, 16), value)


def _nest(
    rows: Sequence[tuple[str, int]], nested: dict[int, int], start: int, end: int
) -> tuple[Event, ...]:
    events = []
    while start < end:
        stop = start + 1 + nested.get(start, 0)
        if not start < stop <= end:
            raise ValueError("a row encloses more rows than there are")
        events.append(Event(*rows[start], _nest(rows, nested, start + 1, stop)))
        start = stop
    return tuple(events)
