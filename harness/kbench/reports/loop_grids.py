"""The hot loops of an explanation, as cells that the terminal and HTML both show."""

from collections.abc import Iterator, Sequence

from kbench.base.text import printable
from kbench.reports import numbers
from kbench.reports.blocks import OPERATOR, Cell, Column, Grid, figure, filled
from kbench.reports.explanation_grids import Explained, share_title
from kbench.reports.stall_causes import heading
from kbench.result.explanation import Instruction, Loop

SUMMARY_CAPTION = (
    "A loop's count leaves out the loops inside it and the functions that it calls. A row with no "
    "passes is the code of a function that lies in none of its loops."
)
CAPTION = (
    "Filter by a loop's name to see it alone. A stall counts on the instruction that waited, and "
    "one that dispatched beside another costs 0. A spill or reload moves a register to or from "
    "the stack."
)
_SPILLS = {None: "", "store": "spill", "reload": "reload"}


def place(instruction: Instruction) -> str:
    return f"{instruction.file}:{instruction.line}" if instruction.file else ""


def spill_mark(instruction: Instruction) -> str:
    return _SPILLS[instruction.spill]


def causes(instruction: Instruction) -> list[tuple[str, int]]:
    """Each one's heading and cycles, largest first."""
    largest = sorted(instruction.stalls.items(), key=lambda pair: -pair[1])
    return [(heading(cause), cycles) for cause, cycles in largest]


def _named_loops(operators: Sequence[Explained]) -> Iterator[tuple[str, Explained, Loop]]:
    found = [
        (f"#{each.piece.key}.{number}" if each.piece.path else f"#{number}", each, loop)
        for each in operators
        for number, loop in enumerate(each.why.loops, 1)
    ]
    yield from sorted(found, key=lambda named: -named[2].cycles)


def summary_grid(operators: Sequence[Explained], measure: str) -> Grid | None:
    rows = [
        [
            Cell(name, layer=each.piece.key),
            each.head[1],
            Cell(printable(loop.function), style="code"),
            figure(loop.cycles),
            Cell(numbers.percent(share := loop.cycles / (each.why.cycles or 1)), share, "share"),
            figure(loop.passes),
            figure(loop.cycles / loop.passes if loop.passes else None, numbers.ratio),
            figure(len(loop.instructions) + loop.omitted),
            figure(loop.omitted or None),
        ]
        for name, each, loop in _named_loops(operators)
    ]
    words = Column("Loop", False), OPERATOR, Column("Function", False)
    whole = share_title(operators)
    counts = measure.capitalize(), whole, "Passes", "Each", "Instructions", "Not listed"
    return filled([*words, *map(Column, counts)], rows) if rows else None


def stall_text(instruction: Instruction) -> str:
    return ", ".join(f"{cause} {cycles:,}" for cause, cycles in causes(instruction))


def listing_columns(measure: str) -> list[Column]:
    return [
        Column("Address"),
        *(Column(title, False) for title in ("Instruction", "Stack")),
        *map(Column, ("Executions", measure.capitalize())),
        *(Column(title, False) for title in ("Stalls", "Line", "Source")),
    ]


def listing_rows(loop: Loop, with_counts: bool = True) -> list[list[Cell]]:
    return [
        [
            Cell(f"{each.address:x}", each.address),
            Cell(printable(each.text), style="code"),
            Cell(spill_mark(each)),
            figure(each.executions),
            figure(each.cycles if with_counts else None),
            Cell(stall_text(each)),
            Cell(printable(place(each))),
            Cell(printable(loop.source.get(place(each), "")), style="code"),
        ]
        for each in loop.instructions
    ]


def instruction_grid(operators: Sequence[Explained], measure: str) -> Grid:
    rows = [
        [Cell(name), *row]
        for name, _, loop in _named_loops(operators)
        for row in listing_rows(loop)
    ]
    return filled([Column("Loop", False), *listing_columns(measure)], rows)
