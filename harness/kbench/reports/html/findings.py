"""Where a result suggests looking. It states what was counted, and never promises a gain."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from kbench.base.text import printable, shortened
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.model.operator_facts import CALLERS
from kbench.reports import floor_grid, grids, numbers, timeline
from kbench.reports.html.parts import NAME_LENGTH, Finding
from kbench.reports.stall_causes import CAUSES
from kbench.reports.timeline import Slice
from kbench.result.kernels import LAST_RESORTS, REGION
from kbench.result.record import Result
from kbench.result.type_totals import costliest_types

_MOST = 3  # so that the first screen has room for them
_NOTABLE = 0.05  # of the inference
_ADVISE = "These are only leads. For measured gains, give the model to kbench advise."


def findings(result: Result) -> list[Finding]:
    """The surest come first. A whole program has none, since kbench advise takes a model."""
    if result.program or not result.cycles:
        return []
    if result.outputs == "mismatch":
        return [Finding("Correct the outputs first: the speed of a wrong answer means nothing.")]
    pieces = [] if result.ops_are_types else timeline.slices(result)
    leaves = [p for p in pieces if p.op.op not in CALLERS and not p.op.op.startswith(REGION)]
    found = chain(
        _reference_kernels(result),
        _slow_path(result, leaves),
        _above_floor(result),
        _stall(result),
        _hottest_line(leaves),
        _costliest_type(result),
        _unknown(result),
    )
    leads = list(islice(found, _MOST))
    return [Finding(printable(f.text), f.layer) for f in [*leads, Finding(_ADVISE)]]


def _reference_kernels(result: Result) -> Iterator[Finding]:
    if result.kernels == REFERENCE_KERNELS:
        yield Finding(
            "The reference kernels are plain C++ for any core. "
            "--kernels chooses others: a set for the core's vector unit, or your own."
        )


def _costliest_type(result: Result) -> Iterator[Finding]:
    if result.ops:
        top = costliest_types(result)[0]
        share = grids.share(top.cycles, result)
        name = shortened(top.op, NAME_LENGTH)
        yield Finding(f"{name} is the costliest type of operator, with {share} of the inference.")


def _slow_path(result: Result, leaves: Sequence[Slice]) -> Iterator[Finding]:
    """The costliest operators that the chosen kernels left for one reason."""
    alike: dict[tuple[str, str | None], list[Slice]] = {}
    for piece in leaves:
        if result.has_fast_path and piece.op.kernel in LAST_RESORTS:
            alike.setdefault((piece.op.op, piece.op.declined), []).append(piece)
    group = max(alike.values(), key=lambda group: sum(p.op.cycles for p in group), default=[])
    if (cycles := sum(piece.op.cycles for piece in group)) < _NOTABLE * result.cycles:
        return
    first = max(group, key=lambda piece: piece.op.cycles)
    others = len(timeline.first_keys(group)) - 1
    who = f"and {others:,} more of its type take" if others else "takes"
    why = first.op.declined or "the chosen kernels have none for this type"
    share = grids.share(cycles, result)
    passes = ", in all passes," if len(group) > others + 1 else ""
    text = f"{first.op.op} {who}{passes} {share} of the inference outside the fast path: {why}."
    yield Finding(text, first.key)


def _above_floor(result: Result) -> Iterator[Finding]:
    for each in floor_grid.ranked(result)[:1]:
        if each.above >= _NOTABLE * result.cycles:
            yield Finding(
                f"{each.op.op} is farthest above its floor, the least that the core allows. "
                f"The gap is {grids.share(each.above, result)} of the inference.",
                each.key,
            )


def _stall(result: Result) -> Iterator[Finding]:
    explained = [op.explanation for op in result.ops if op.explanation]
    stalls = sum((Counter(why.stalls) for why in explained), Counter[str]())
    whole = sum(why.cycles for why in explained)
    for name, cycles in stalls.most_common(1):
        if (cause := CAUSES.get(name)) and cycles >= _NOTABLE * whole > 0:
            yield Finding(
                f"The largest stall takes {numbers.percent(cycles / whole)} of the operators' "
                f"cycles: {cause.meaning[0].lower()}{cause.meaning[1:]}. Try {cause.cure}."
            )


def _hottest_line(leaves: Sequence[Slice]) -> Iterator[Finding]:
    piece = max(leaves, key=lambda piece: piece.op.cycles, default=None)
    if piece and (why := piece.op.explanation) and why.lines and why.cycles:
        line = max(why.lines, key=lambda line: line.cycles)
        share = numbers.percent(line.cycles / why.cycles)
        yield Finding(
            f"{piece.op.op} spends {share} of its count on {line.file}:{line.line}.", piece.key
        )


def _unknown(result: Result) -> Iterator[Finding]:
    if not result.ops:
        yield Finding("Run with --profile to find the costliest layers.")
    elif not any(op.explanation for op in result.ops):
        yield Finding("To find each layer's costliest lines, run with --profile --explain.")
