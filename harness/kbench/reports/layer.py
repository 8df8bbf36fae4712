"""All that a result knows of one layer, as facts and grids that any format can show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbench.base.errors import InputError
from kbench.base.text import count, plural, printable
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.model.graph import format_shape
from kbench.reports import grids, numbers, timeline
from kbench.reports.blocks import Cell, Column, Grid, figure, filled
from kbench.reports.layer_explanation import Part, explanation_parts
from kbench.result.frames import regions_text
from kbench.result.kernels import LIBRARY, REGION, REGISTERED
from kbench.result.record import Op, Result

_KERNELS = {
    REFERENCE_KERNELS: "the reference kernel",
    LIBRARY: "the TFLM library's",
    REGISTERED: "the one that --register names",
}
_TIMED = "a target with a timing model, such as kelvin-timed"
_MOST_LISTED = 12  # numbers in an error's one line


@dataclass(frozen=True)
class Layer:
    """Its text is printable, and still needs the escaping of a format."""

    key: str  # 7, or 3/0 for what operator 3 called, or 3/0:2 for the second row numbered 3/0
    op: Op
    title: str
    facts: Sequence[tuple[str, str]]
    parts: Sequence[Part]
    missing: Sequence[str]  # what is not known, and how to get it


def layers(result: Result) -> Iterator[Layer]:
    """Every row of the table of operators, in its order."""
    if not result.ops_are_types:
        rows = _Rows(result)
        yield from map(rows.layer, rows.pieces)


def find_layer(result: Result, wanted: int | str) -> Layer:
    """By its key, with or without `#`, or by its name."""
    if result.ops_are_types:
        raise InputError(
            "the log has only a sum for each type of operator, so --op has none to show; "
            "capture the output of MicroProfiler's Log() or LogCsv()"
        )
    if not result.ops:
        raise InputError("the result has no operators for --op to show; run with --profile")
    rows, text = _Rows(result), str(wanted).strip()
    if (key := text.removeprefix("#")) in rows.pieces:
        return rows.layer(key)
    named = [key for key, piece in rows.pieces.items() if text and piece.op.name == text]
    if len(named) == 1:
        return rows.layer(named[0])
    if named:
        raise InputError(f"{len(named):,} operators are named {text}; give one of {_listed(named)}")
    nested = [key for key, piece in rows.pieces.items() if piece.depth]
    raise InputError(
        f"the result has no operator {text!r}; give one of "
        + _listed([str(op.index) for op in result.ops])
        + (f", a nested one such as {nested[0]}" if nested else "")
        + ", or a layer's name" * any(op.name for op in result.ops)
    )


def _listed(keys: Sequence[str]) -> str:
    return ", ".join(keys if len(keys) <= _MOST_LISTED else [*keys[:3], "...", keys[-1]])


class _Rows:
    def __init__(self, result: Result) -> None:
        self._result = result.inference
        self.pieces = timeline.keyed(result)
        self._alike = Counter(piece.number for piece in self.pieces.values())
        self._is_explained = any(op.explanation for op in result.ops)
        self._callees: dict[str, list[str]] = {key: [] for key in self.pieces}
        for key, piece in self.pieces.items():
            if piece.caller:
                self._callees[piece.caller].append(key)

    def layer(self, key: str) -> Layer:
        op, result = self.pieces[key].op, self._result
        facts = [
            *_cost_facts(op, result),
            *self._place_facts(key),
            *_kernel_facts(op, result),
            *_floor_facts(op),
            ("Weights", regions_text(op.weights_in)),
            ("Live tensors", f"{op.live_bytes:,} bytes while it runs" if op.live_bytes else ""),
        ]
        parts = [
            Part("tensors", "Tensors", _tensor_grid(op)),
            Part("calls", "Inside it", self._call_grid(key), "Its own count includes these."),
            Part("counters", "Counters", _counter_grid(op)),
            *(explanation_parts(op.explanation, op.cycles, result) if op.explanation else ()),
        ]
        return Layer(
            key,
            op,
            printable(f"#{key} {op.label}"),
            [(label, printable(text)) for label, text in facts if text],
            [part for part in parts if part.grid.rows],
            list(_missing(op, result, bool(self.pieces[key].caller), self._is_explained)),
        )

    def _place_facts(self, key: str) -> Iterator[tuple[str, str]]:
        if caller := self.pieces[key].caller:
            yield "Part of", f"#{caller} {self.pieces[caller].op.label}"
        number = self.pieces[key].number
        if (rows := self._alike[number]) > 1:
            shared = "A WHILE's condition and its body each number their operators from 0"
            yield "Row", f"one of {rows:,} numbered {number}; the last is {number}:{rows}. {shared}"

    def _call_grid(self, key: str) -> Grid:
        whole = self.pieces[key].op.cycles
        rows = [
            [
                Cell(callee),
                Cell(printable(op.label)),
                figure(op.cycles),
                figure(op.cycles / whole if whole else None, numbers.percent),
            ]
            for callee in self._callees[key]
            for op in [self.pieces[callee].op]
        ]
        counts = Column(self._result.measure.capitalize()), Column("Share")
        return filled([Column("#"), Column("Operator", False), *counts], rows)


def _cost_facts(op: Op, result: Result) -> Iterator[tuple[str, str]]:
    share = grids.share(op.cycles, result)
    yield "Cost", f"{op.cycles:,} {result.measure}" + (share and f", {share} of the inference")
    if op.samples:
        extent = f"from {min(op.samples):,} to {max(op.samples):,}"
        yield "Samples", f"the median of {plural(len(op.samples), 'inference')}, {extent}"
    if op.entries:
        yield "Entered", f"{plural(op.entries, 'time')}, which the cost sums"
    if op.macs:
        yield "MACs", f"{op.macs:,}, at {numbers.ratio(op.cycles / op.macs)} {result.measure} each"


def _kernel_facts(op: Op, result: Result) -> Iterator[tuple[str, str]]:
    if not op.kernel:
        return
    function = f", in {op.function}" if op.function else ""
    yield "Kernel", _KERNELS.get(op.kernel, op.kernel) + function
    for decline in op.declines:
        yield "Why", f"{decline.kernels} declined it: {decline.reason}"
    if op.declines or result.kernels is None:
        return
    if op.declined:  # an older result has only the sentence
        yield "Why", f"a faster kernel declined it: {op.declined}"
    elif not result.has_fast_path:
        yield "Why", "no other kernels were chosen; --kernels chooses them"
    elif op.kernel in _KERNELS:
        yield "Why", f"--kernels {result.kernels} offers no kernel for this operator"
    else:
        yield "Why", f"it is the first of --kernels {result.kernels} that takes this operator"


def _floor_facts(op: Op) -> Iterator[tuple[str, str]]:
    if (floor := op.floor_cycles) is None:
        return
    text = plural(floor, "modelled cycle")
    text += f", bound by {op.floor_bound}" if op.floor_bound else ""
    if op.cycles < floor:
        text += "; the count is under it, so the kernel leaves out work that the shapes call for"
    elif op.cycles:
        text += f"; that is {numbers.percent(floor / op.cycles)} of the cost"
    yield "Floor", text
    if basis := op.floor_basis:
        work = [
            (basis.macs, "MAC", basis.macs_per_cycle),
            (basis.bytes, "byte", basis.bytes_per_cycle),
        ]
        rates = (
            f"{plural(n, noun)} at {rate:,.4g} a cycle" for n, noun, rate in work if n and rate
        )
        yield "Least work", ", and ".join(rates)


def _tensor_grid(op: Op) -> Grid:
    tensors = [("constant" if each.constant else "input", each) for each in op.inputs]
    tensors += [("output", each) for each in op.outputs]
    rows = [
        [
            Cell(role),
            Cell(printable(each.dtype)),
            Cell(format_shape(each.shape)),
            Cell(printable(each.name), style="name"),
        ]
        for role, each in tensors
    ]
    return filled([Column(title, False) for title in ("Role", "Type", "Shape", "Name")], rows)


def _counter_grid(op: Op) -> Grid:
    rows = [[Cell(printable(name)), figure(value, count)] for name, value in op.counters.items()]
    return Grid([Column("Counter", False), Column("Count")], rows)


def _missing(op: Op, result: Result, is_nested: bool, is_explained: bool) -> Iterator[str]:
    """`is_explained` is whether the run had --explain."""
    is_region, has_tensors = op.op.startswith(REGION), bool(op.inputs or op.outputs)
    if not (has_tensors or is_region or result.program):
        if result.model is None:
            yield "For shapes and MACs, give the log to kbench parse with --model."
        elif is_nested and not op.kernel and op.macs is None:
            yield "Its shapes are unknown, since the log does not tell which subgraph it is from."
    if op.floor_cycles is None and not is_region:
        if not result.timing:
            yield f"For a floor, run the model on {_TIMED}."
        elif has_tensors:
            yield "It has no floor: the core's limits are unknown, or it has custom hardware."
    if op.explanation:
        if op.explanation.busy is None:
            yield f"For stalls, run the model on {_TIMED}."
    elif result.program:
        yield "kbench sim --explain tells of the whole program; for one layer, use kbench run."
    elif is_explained:
        yield "--explain has nothing for this row alone; see the operator that it is part of."
    else:
        where = "" if result.runner == "cyclesim" else f" on {_TIMED}"
        yield f"For stalls, functions, lines and disassembly, run with --profile --explain{where}."
    if not (op.counters or is_nested) and result.runner == "serial":
        yield "For the core's further counters, add [[counter]] tables to the target file."
