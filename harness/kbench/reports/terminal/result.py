"""A result in the terminal. It is laid out for 80 columns, and the summary comes last."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from kbench.base.text import plural, printable
from kbench.reports import numbers, summary
from kbench.reports.terminal.explanation import explanation_lines
from kbench.result.frames import check_counts, shapes
from kbench.result.record import Op, Result
from kbench.result.type_totals import costliest_types

_MIN_WIDTH = 80
_BAR_WIDTH = 5
_SPREAD = "Spread"
_KERNEL = "Kernel"
_KERNEL_MARKS = {"": "", "reference": "ref", "rvv": "rvv"}
_MIN_SHAPES = 8
_LONG_TABLE = 30  # past this many rows, the hottest are listed again
_HOTTEST = 5
_OUTPUT_STYLES = {"match": "green", "mismatch": "bold red", "unchecked": "yellow"}


@dataclass(frozen=True)
class _Row:
    key: str
    name: str
    detail: str
    cycles: float
    macs: int | None = None
    samples: Sequence[int] = ()
    kernel: str = ""
    remark: str = ""


def print_result(result: Result, console: Console) -> None:
    width = max(console.width, _MIN_WIDTH)
    lines = [Text(printable(summary.title(result)), "bold")]
    if result.ops:
        lines += _tables(result, width, console.options.ascii_only)
        lines += explanation_lines(result, width)
    lines += [Text(), *_facts(result, width), Text()]
    for sentence in (summary.measure_sentence(result), *result.notes):
        lines += [Text(line, "dim") for line in textwrap.wrap(printable(sentence), width)]
    console.print(Text("\n").join(lines), soft_wrap=True)


def _facts(result: Result, width: int) -> Iterator[Text]:
    facts = summary.facts(result)
    indent = max(len(label) for label, _ in facts) + 2
    for label, text in facts:
        # Keep each figure beside its name, and a path in one piece so that it can be copied.
        glued = re.sub(r"(?<=[a-z]) (?=[\d,.]+(,|$))", "\0", printable(text))
        parts = [glued] if label == "Log" else textwrap.wrap(glued, width - indent)
        style = _OUTPUT_STYLES[result.outputs] if label == "Outputs" else ""
        for number, part in enumerate(parts):
            head = "" if number else printable(label)
            yield Text.assemble((head.ljust(indent), "bold"), (part.replace("\0", " "), style))


def _tables(result: Result, width: int, ascii_only: bool) -> Iterator[Text]:
    check_counts(result.ops)

    def row(op: Op, depth: int = 0) -> _Row:
        # Leading dimensions of 1 say nothing, and there is no room for them.
        ends = [re.sub(r"^(1x)+", "", shape) for shape in shapes(op) if shape]
        detail = (">" if ascii_only else "→").join(dict.fromkeys(ends))
        key = "" if depth else str(op.index)
        detail = plural(op.entries, "time") if op.entries else detail
        kernel = _KERNEL_MARKS.get(op.kernel or "", "yours")
        remark = f"fell back: {printable(op.declined)}" if op.declined else ""
        return _Row(
            key,
            " " * depth + printable(op.op),
            detail,
            op.cycles,
            op.macs,
            op.samples,
            kernel,
            remark,
        )

    operators = [row(op, depth) for top in result.ops for depth, op in top.walk()]
    types = [
        _Row(
            str(each.operators or "?"), printable(each.op), "", each.cycles, each.macs, each.samples
        )
        for each in costliest_types(result)
    ]
    if result.iterations or result.remainder:
        types.append(
            _Row("", "(no operator)", "", result.remainder, None, result.remainder_samples)
        )
    key = "" if result.ops_are_types else str(len(result.ops))
    total = _Row(key, "Total", "", result.cycles, None, result.iterations)

    layout = _Layout(result, [*operators, *types, total], width, ascii_only)
    if not result.ops_are_types:
        yield from layout.table("#", "Operator", "Shapes", operators)
    if len(operators) > _LONG_TABLE and not result.ops_are_types:
        hottest = sorted(result.ops, key=lambda op: -op.cycles)[:_HOTTEST]
        yield from layout.table("#", "Hottest", "Shapes", [row(op) for op in hottest])
    yield from layout.table("Ops", "By type", "", types)
    yield from layout.lines(total, 0, "bold")


class _Layout:
    """Column widths that all the tables of one result share."""

    def __init__(self, result: Result, rows: Sequence[_Row], width: int, ascii_only: bool) -> None:
        self._result = result
        self._ascii_only = ascii_only
        self._has_macs = any(row.macs for row in rows)
        # These take the bars' place.
        self._extras = [_SPREAD] * any(op.samples for op in result.ops) + [
            _KERNEL
        ] * result.has_fast_path
        self._bar = len(" ".join(self._extras)) or _BAR_WIDTH
        self._key = max(3, *(len(row.key) for row in rows))
        self._count = max(len(result.measure), *(len(numbers.count(r.cycles)) for r in rows))
        room = width - (self._key + self._count + self._bar + 10 + 12 * self._has_macs)
        self._name = max(8, min(room - _MIN_SHAPES, max(len(row.name) for row in rows)))
        self._detail = max(6, min(room - self._name, max(len(row.detail) for row in rows)))

    def _join(self, left: Sequence[str], right: Sequence[str], style: str) -> Text:
        (key, name, detail), (count, share, bar, macs, per_mac) = left, right
        head = f"{key:>{self._key}} {name:<{self._name}} {detail:<{self._detail}} "
        tail = f" {macs:>5} {per_mac:>5}" if self._has_macs else ""
        line = Text(f"{head}{count:>{self._count}} {share:>5} ", style)
        line.append(f"{bar:<{self._bar}}", "cyan").append(tail)
        line.rstrip()
        return line

    def table(self, key: str, name: str, detail: str, rows: Sequence[_Row]) -> Iterator[Text]:
        yield Text()
        right = (
            self._result.measure.capitalize(),
            "Share",
            " ".join(self._extras),
            "MACs",
            "/MAC",
        )
        has_detail = any(row.detail for row in rows)
        yield self._join((key, name, detail[: self._detail] * has_detail), right, "bold")
        largest = max(row.cycles for row in rows)
        for row in rows:
            yield from self.lines(row, largest, "" if row.key else "dim")

    def lines(self, row: _Row, largest: float, style: str) -> Iterator[Text]:
        """One line, or more where the name or the shapes do not fit: nothing is cut off."""
        spread = numbers.spread(numbers.spread_of(row.samples)).rjust(len(_SPREAD))
        extras = " ".join(spread if name == _SPREAD else row.kernel for name in self._extras)
        right = (
            numbers.count(row.cycles),
            numbers.percent(row.cycles / (self._result.cycles or math.nan)),
            extras
            if self._extras
            else numbers.bar(row.cycles / largest if largest else 0, self._bar, self._ascii_only),
            numbers.brief(row.macs) if row.macs else "",
            numbers.ratio(row.cycles / row.macs) if row.macs else "",
        )
        fits = len(row.detail) <= self._detail
        yield self._join((row.key, row.name[: self._name], row.detail * fits), right, style)
        for rest in (row.name[self._name :], "" if fits else row.detail):
            if rest:
                yield Text(" " * (self._key + 3) + rest, style)
        for part in textwrap.wrap(row.remark, _MIN_WIDTH - self._key - 3):
            yield Text(" " * (self._key + 3) + part, "yellow")
