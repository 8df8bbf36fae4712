"""The map of the arena, and the account of its bytes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kbench.base.text import plural, printable
from kbench.reports.arena_account import GAPS, PADDING, Account, account
from kbench.reports.html.drawing import (
    MOST_MARKS,
    OTHER_COLOUR,
    SERIES_COLOURS,
    Axis,
    Chart,
    Level,
    Mark,
    Rect,
    hover_text,
)
from kbench.reports.html.parts import Section
from kbench.reports.numbers import percent
from kbench.result.arena_map import ArenaMap, Block
from kbench.result.record import Result

_HEIGHT = 440  # in pixels
_COLUMNS, _ROWS = 50, 10  # of the cells in which small blocks are joined
_IDLE_SUBGRAPH = f"color-mix(in srgb, {SERIES_COLOURS[3]} 25%, transparent)"
# Each kind's title, its colour, and what its bytes are.
_KINDS = {
    "tensor": ("Tensors", SERIES_COLOURS[0], "inputs and outputs of operators"),
    "scratch": ("Scratch", SERIES_COLOURS[1], "a kernel's working space for one operator"),
    "state": ("State", SERIES_COLOURS[2], "kept from one inference to the next"),
    "subgraph": ("Subgraphs", SERIES_COLOURS[3], "set aside for the subgraphs that operators call"),
    "overread": ("Overread", SERIES_COLOURS[4], "room for vector loads that run past a tensor"),
    "records": ("TFLM's records", SERIES_COLOURS[6], "of the graph, and each kernel's own data"),
    "idle": ("Idle tensors", SERIES_COLOURS[5], "TFLM plans them, though no operator uses them"),
    PADDING: ("Alignment", "", "padding after blocks"),
    GAPS: ("Gaps", "", "unused at this moment, because of how the blocks were packed"),
}


def arena_sections(result: Result, arena: ArenaMap) -> Iterator[Section]:
    if not arena.blocks:
        return
    found, suffix = account(arena), ", as predicted" if arena.source == "predicted" else ""
    yield _map(result, arena, found, f"Map of the arena{suffix}")
    caption = (
        f"What each byte holds when the arena is fullest, in #{_number(arena, found.time)} "
        "(the upright dotted line on the map)."
    )
    facts = list(_facts(result, arena, found))
    yield Section("arena-bytes", f"Bytes of the arena{suffix}", caption, facts=facts)


def _number(arena: ArenaMap, time: float) -> int:
    """Of the operator that is running then."""
    position = int(time)
    return arena.numbers[position] if position < len(arena.numbers) else position


def _facts(result: Result, arena: ArenaMap, found: Account) -> Iterator[tuple[str, str]]:
    for kind, (title, _, meaning) in _KINDS.items():
        if nbytes := found.parts.get(kind):
            yield title, f"{nbytes:,} bytes ({percent(nbytes / (arena.size or 1))}): {meaning}"
    yield "Total", f"{arena.size:,} bytes"
    used = result.arena_bytes or arena.size
    if used != arena.size:
        yield "Measured", f"{used:,} bytes ({used - arena.size:+,})"
    if (spare := (result.arena_size or 0) - used) > 0:
        words = f"{spare:,} bytes more, in the {used + spare:,} that the image sets aside"
        if result.tflm_arena_source == "measured" and (needed := result.tflm_arena_bytes):
            words += f"; TFLM needs {needed:,} to set up and run"
        yield "Spare", words


def _source_sentence(result: Result, arena: ArenaMap) -> str:
    if arena.source == "built":
        return "This is the plan that the image was built with."
    words = (
        "This is a prediction for TFLM's portable kernels, and was not read from the run. "
        "TFLM keeps its state and records at the far end; here their sums lie just above the rest."
    )
    if result.arena_bytes == arena.size:
        return f"{words} The total is exactly what TFLM reported."
    if result.arena_bytes is not None:
        words += (
            f" TFLM reported {result.arena_bytes:,} bytes and not {arena.size:,}, "
            "so its real plan differs from this one."
        )
    return words


def _map(result: Result, arena: ArenaMap, found: Account, title: str) -> Section:
    blocks, small = _divided(arena.blocks)
    layers = {op.index for op in result.ops}
    marks: list[Mark] = [*_joined(arena, small), *(_rect(arena, b, layers) for b in blocks)]
    until = min([int(found.time) + 1, *(b.end for b in arena.blocks if b.end > found.time)])
    marks.append(Level(x=(found.time + until) / 2 - 0.5))
    caption = (
        f"{_source_sentence(result, arena)} Each block is a buffer, as wide as its life and as "
        "tall as its bytes. Blocks at one height share bytes in turn, and blank space is unused."
    )
    if any(block.kind == "subgraph" for block in blocks):
        caption += " A subgraph's buffers are drawn within the first operator that calls it."
    drawn = {block.kind for block in blocks}
    legend = [(name, colour) for kind, (name, colour, _) in _KINDS.items() if kind in drawn]
    if small:
        caption += f" The {len(small):,} smallest blocks are joined, in grey, with their gaps."
        legend.append(("Joined", OTHER_COLOUR))
    labels = tuple(map(str, arena.numbers))
    x = Axis("operator #", span=(-0.5, (arena.operators or 1) - 0.5), whole=True, labels=labels)
    y = Axis("offset in bytes", span=(0, arena.size or 1), whole=True)
    chart = Chart(marks, x, y, _HEIGHT, zooms=True)
    return Section("arena", title, f"{caption} Drag to zoom.", chart, legend=legend)


def _divided(blocks: Sequence[Block]) -> tuple[Sequence[Block], Sequence[Block]]:
    """Those to draw, in their order, and those that are too many to draw."""
    if len(blocks) <= MOST_MARKS:
        return blocks, ()
    largest = sorted(blocks, key=lambda block: block.nbytes * (block.start - block.end))
    most = MOST_MARKS - _COLUMNS * _ROWS
    return sorted(largest[:most], key=lambda block: block.kind != "subgraph"), largest[most:]


def _joined(arena: ArenaMap, blocks: Sequence[Block]) -> Iterator[Rect]:
    cells: defaultdict[tuple[int, int], list[Block]] = defaultdict(list)
    for block in blocks:
        column = int(_COLUMNS * block.start / (arena.operators or 1))
        cells[column, _ROWS * block.offset // (arena.size or 1)].append(block)
    for cell in cells.values():
        start, end = min(b.start for b in cell), max(b.end for b in cell)
        low, high = min(b.offset for b in cell), max(b.offset + b.nbytes for b in cell)
        hover = hover_text(plural(len(cell), "small block"), _life(arena, start, end))
        yield Rect(start - 0.5, end - 0.5, low, high, colour=OTHER_COLOUR, hover=hover)


def _life(arena: ArenaMap, start: float, end: float) -> str:
    first, last = _number(arena, start), _number(arena, max(math.ceil(end) - 1, start))
    return f"alive in #{first}" if first == last else f"alive from #{first} to #{last}"


def _rect(arena: ArenaMap, block: Block, layers: set[int]) -> Rect:
    title, colour, meaning = _KINDS[block.kind]
    is_brief = block.kind in ("tensor", "scratch")
    if block.kind == "tensor":
        title = f"Tensor {block.tensor}"
    if block.subgraph:
        title = f"{'Space' if block.kind == 'subgraph' else title} of subgraph {block.subgraph}"
    if block.subgraph and arena.source == "built" and block.kind != "state":
        colour = _KINDS["subgraph"][1] if is_brief else _IDLE_SUBGRAPH  # as the account has them
    user = None if block.operator is None else _number(arena, block.operator)
    hover = hover_text(
        title,
        block.name,
        f"{plural(block.nbytes, 'byte')} at offset {block.offset:,}",
        _life(arena, block.start, block.end) if is_brief else meaning,
        "" if is_brief or user is None else f"first used by #{user}",
    )
    return Rect(
        round(block.start - 0.5, 6),
        round(block.end - 0.5, 6),
        block.offset,
        block.offset + block.nbytes,
        colour=colour,
        label="" if is_brief or block.kind == "subgraph" else printable(block.name or title),
        hover=hover,
        layer=str(user) if user in layers else "",
    )
