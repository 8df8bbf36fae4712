"""A result's tables of operators and of types, whose columns line up with each other."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rich.text import Text

from kbench.base.text import count, plural, printable
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.reports import digest, grids, numbers
from kbench.reports.terminal.layers import LayerNames
from kbench.reports.terminal.table import Layout, Overflow, Slot
from kbench.result.build_facts import is_users_kernel
from kbench.result.frames import check_counts, regions_text, shapes
from kbench.result.kernels import REGISTERED
from kbench.result.record import Op, Result
from kbench.result.type_totals import costliest_types

MIN_WIDTH = 80  # the columns need it, so a narrower terminal is left to fold the lines
_BAR_WIDTH = 5  # what MIN_WIDTH leaves beside the usual names and shapes
_SHAPES_RESERVE = 8  # that a long name leaves, so that short shapes stay on its line
_LONG_TABLE = 30  # past about a screen of rows, the hottest are listed again
_HOTTEST = 5  # few enough to share the last screen with the summary


@dataclass(frozen=True)
class _Row:
    key: str
    name: str
    cycles: float
    samples: Sequence[int]
    macs: int | None = None
    detail: str = ""
    kernel: str = ""
    remark: str = ""
    notes: str = ""
    layer: str = ""


def operator_lines(result: Result, width: int, ascii_only: bool) -> Iterator[Text]:
    check_counts(result.ops)
    operators = [
        _operator_row(op, depth, ascii_only) for top in result.ops for depth, op in top.walk()
    ]
    types = list(_type_rows(result))
    key = "" if result.ops_are_types else str(sum(int(row.key or 0) for row in types))
    total = _Row(key, "Total", result.cycles, result.iterations)
    tables = _Tables(result, [*operators, *types, total], width, ascii_only)
    if not result.ops_are_types:
        yield from tables.table("#", "Operator", operators)
        if len(operators) > _LONG_TABLE:
            hottest = sorted(result.ops, key=lambda op: -op.cycles)[:_HOTTEST]
            rows = [_operator_row(op, 0, ascii_only) for op in hottest]
            yield from tables.table("#", "Hottest", rows)
    yield from tables.table("Ops", "By type", types)
    yield from tables.row(total, 0, "bold")


def _operator_row(op: Op, depth: int, ascii_only: bool) -> _Row:
    # Leading dimensions of 1 say nothing, and there is no room for them.
    ends = dict.fromkeys(re.sub(r"^(1x)+", "", shape) for shape in shapes(op) if shape)
    arrow = ">" if ascii_only else "→"
    return _Row(
        key="" if depth else str(op.index),
        name=" " * depth + printable(op.op),
        cycles=op.cycles,
        samples=op.samples,
        macs=op.macs,
        detail=plural(op.entries, "time") if op.entries else arrow.join(ends),
        kernel=_kernel_mark(op.kernel or ""),
        remark=digest.remark(op),
        notes=_notes(op),
        layer=printable(op.name),
    )


def _notes(op: Op) -> str:
    """A kernel has its folder in its name where `yours` would not say which."""
    notes = [f"ran {op.kernel}"] if "/" in (op.kernel or "") else []
    notes += [f"in {op.function}"] if op.function else []
    notes += [f"weights: {regions_text(op.weights_in)}"] if op.weights_in else []
    return printable("; ".join(notes))


def _type_rows(result: Result) -> Iterator[_Row]:
    for total in costliest_types(result):
        key = "?" if total.operators is None else str(total.operators)
        yield _Row(key, printable(total.op), total.cycles, total.samples, total.macs)
    if result.iterations or result.remainder:
        yield _Row("", "(no operator)", result.remainder, result.remainder_samples)


class _Tables:
    """The columns that one result has, and what a row puts in them."""

    def __init__(self, result: Result, rows: Sequence[_Row], width: int, ascii_only: bool) -> None:
        self._result = result
        self._ascii_only = ascii_only
        self._has_macs = any(row.macs for row in rows)
        wanted = {"Spread": any(op.samples for op in result.ops), "Kernel": result.has_fast_path}
        self._instead_of_bars = [title for title, is_wanted in wanted.items() if is_wanted]
        self._layout = self._fit(rows, width)
        self._named = LayerNames.beside(self._layout, [row.layer for row in rows])

    def _fit(self, rows: Sequence[_Row], width: int) -> Layout:
        """Names, and then shapes, get the room that the figures leave."""
        key = Slot(max(len("Ops"), *(len(row.key) for row in rows)))
        figures = [
            Slot(max(len(self._result.measure), *(len(count(row.cycles)) for row in rows))),
            Slot(numbers.FIGURE_WIDTH),
            Slot(len(" ".join(self._instead_of_bars)) or _BAR_WIDTH, False, style="cyan"),
        ]
        if self._has_macs:
            figures += [Slot(numbers.FIGURE_WIDTH), Slot(numbers.FIGURE_WIDTH)]
        bare = Layout([key, Slot(0), Slot(0), *figures], width, gap=1)
        longest_name = max(len(row.name) for row in rows)
        longest_detail = max(len(row.detail) for row in rows)
        name = max(len("Operator"), min(bare.spare - _SHAPES_RESERVE, longest_name))
        detail = max(len("Shapes"), min(bare.spare - name, longest_detail))
        texts = Slot(name, False, Overflow.SPLIT), Slot(detail, False, Overflow.BELOW)
        return replace(bare, slots=[key, *texts, *figures])

    def table(self, key: str, name: str, rows: Sequence[_Row]) -> Iterator[Text]:
        detail = "Shapes" if any(row.detail for row in rows) else ""
        measure = self._result.measure.capitalize()
        titles = [key, name, detail, measure, "Share", " ".join(self._instead_of_bars)]
        if self._has_macs:
            titles += ["MACs", "/MAC"]
        yield Text()
        yield from self._named.titles(titles, [row.layer for row in rows])
        largest = max(row.cycles for row in rows)
        for row in rows:
            yield from self.row(row, largest, "" if row.key else "dim")

    def row(self, row: _Row, largest: float, style: str) -> Iterator[Text]:
        """`largest` is the count of a full bar, or 0 for no bar."""
        share = grids.share(row.cycles, self._result)
        cells = [row.key, row.name, row.detail, count(row.cycles), share, self._bar(row, largest)]
        if row.macs:
            cells += [numbers.brief(row.macs), numbers.ratio(row.cycles / row.macs)]
        elif self._has_macs:
            cells += ["", ""]
        yield from self._named.row(cells, row.layer, style)
        indent = self._layout.indent
        if row.kernel and self._result.kernels is None:  # a library's function, too long for a cell
            function = f"in {printable(row.kernel)}"
            for part in textwrap.wrap(function, MIN_WIDTH - len(indent), break_long_words=False):
                yield Text(indent + part, "dim")
        for part in textwrap.wrap(row.remark, MIN_WIDTH - len(indent)):
            yield Text(indent + part, "yellow")
        for part in textwrap.wrap(row.notes, MIN_WIDTH - len(indent)):
            yield Text(indent + part, "dim")
        yield from self._named.below(row.layer)

    def _bar(self, row: _Row, largest: float) -> str:
        if not self._instead_of_bars:
            return numbers.bar(row.cycles / largest if largest else 0, _BAR_WIDTH, self._ascii_only)
        spread = numbers.spread(numbers.spread_of(row.samples)).rjust(len("Spread"))
        texts = {"Spread": spread, "Kernel": row.kernel}
        return " ".join(texts[title] for title in self._instead_of_bars)


def _kernel_mark(kernel: str) -> str:
    if kernel == REFERENCE_KERNELS:
        return "ref"
    return "yours" if is_users_kernel(kernel) or kernel == REGISTERED else kernel
