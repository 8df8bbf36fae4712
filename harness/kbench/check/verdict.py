"""Compares a measurement's digests and outputs with the oracle's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from kbench.check.elements import Difference, difference, is_close, summed
from kbench.check.oracle import Expectation
from kbench.check.written import written_only
from kbench.log.readout import OutputSample, Readout
from kbench.model.graph import Model, Operator, Tensor
from kbench.model.partial_outputs import DETECTION, overruns_outputs, partial_outputs
from kbench.result.record import Deviation, Oracle

_ROUNDING = "floats that agree within the tolerance round differently in"


@dataclass(frozen=True)
class Verdict:
    outputs: Literal["match", "mismatch", "unchecked"]
    finding: str | None = None
    operator: int | None = None  # the first that differs
    difference: Difference | None = None
    afterword: str = ""
    against: tuple[Oracle, ...] = ()
    tolerance: int = 0
    deviation: Deviation | None = None
    differing: tuple[int, ...] = ()  # the operators whose checksums differ with no excuse
    checked_alone: tuple[int, ...] = ()  # those of them that were then held to the tolerance
    has_undefined: bool = False  # some tensor depends on how the runtime lays out its arena

    def failed(self, finding: str, operator: int | None, found: Difference | None) -> "Verdict":
        return replace(
            self, outputs="mismatch", finding=finding, operator=operator, difference=found
        )

    @property
    def has_element(self) -> bool:
        return self.difference is not None and self.difference.has_element

    @property
    def reason(self) -> str | None:
        detail = f": {self.difference.text}" if self.difference else ""
        return self.finding and self.finding + detail + self.afterword


def judge(
    model: Model,
    watches: Sequence[tuple[int, int]],
    seen: Readout,
    expected: Expectation,
    is_from_low_divide: Callable[[Operator, int], bool] | None = None,
    tolerance: int = 0,
    keeps_unwritten: bool = False,
) -> Verdict:
    """`is_from_low_divide` is asked about an operator's checksum, on a core with that fault."""
    undefined = _undefined(model, keeps_unwritten)
    if seen.checked_operators == 0:  # the library has no profiling, so no operator was seen
        watches, expected = (), Expectation((), expected.outputs)
    if len(seen.digests) != len(expected.digests) or len(seen.outputs) != len(expected.outputs):
        return Verdict("unchecked", "the image did not report the tensors that its manifest lists")
    rounded: set[Tensor] = set()  # floats that differ only in their last bits
    strayed: dict[Tensor, str] = {}  # what differs though no kernel need be wrong, and why
    differing: list[Operator] = []
    for (op, index), got, want in zip(watches, seen.digests, expected.digests, strict=True):
        operator, tensor = model.main.operators[op], model.main.tensors[index]
        if got.crc == want.crc:
            continue
        sources = [t for t in operator.inputs if t]
        name = f"operator {operator.index} ({operator.type})"
        if differing:  # what follows a wrong operator needs no excuse
            differing.append(operator)
        elif excuse := next((strayed[t] for t in sources if t in strayed), None):
            strayed[tensor] = excuse
        elif tensor in undefined:
            strayed[tensor] = undefined[tensor]
        elif is_close(got, want, tensor):
            rounded.add(tensor)
        elif _is_discrete(operator, tensor) and rounded.intersection(sources):
            strayed[tensor] = f"{_ROUNDING} {name}"
        elif is_from_low_divide and is_from_low_divide(operator, got.crc):
            strayed[tensor] = f"this core's float divide can be one step low, which changes {name}"
        else:
            differing.append(operator)

    narrowed = written_only(model, undefined, seen.outputs, expected.outputs)
    strayed = {t: why for t, why in strayed.items() if t not in narrowed or why != undefined[t]}
    unknown = {t: why for t, why in undefined.items() if t not in narrowed}
    found = _differences(model, narrowed, seen, expected, tolerance)
    verdict = Verdict(
        "match",
        against=("interpreter",),
        tolerance=tolerance,
        has_undefined=bool(undefined),
        deviation=summed(found.values()),
        differing=tuple(dict.fromkeys(op.index for op in differing)),
    )
    if differing and not tolerance:  # a checksum cannot say by how much
        first = differing[0]
        finding = f"operator {first.index} ({first.type}) is the first whose output differs"
        own = next((found[t] for t in first.outputs if t in found), None)
        return verdict.failed(finding, first.index, own)
    for tensor, each in found.items():
        if each.is_tolerated:
            continue
        excuse = strayed.get(tensor) or unknown.get(tensor)  # the last inference may leave more
        if not differing and (excuse or (rounded and model.has_state)):
            why = excuse or f"{_ROUNDING} the model's state"
            return Verdict(
                "unchecked", f"{why}, so the outputs cannot be compared", tolerance=tolerance
            )
        writer = next((op for op in model.main.operators if tensor in op.outputs), None)
        by = f" of operator {writer.index} ({writer.type})" if writer else ""
        finding = f"the output {tensor.name!r}{by} differs after the last inference"
        if differing:
            first = differing[0]
            finding = (
                f"operator {first.index} ({first.type}) is the first whose output differs, and "
                f"the output {tensor.name!r} is not within --tolerance {tolerance}"
            )
            return verdict.failed(finding, first.index, each)
        return verdict.failed(finding, writer.index if writer else None, each)
    return verdict


def _undefined(model: Model, keeps_unwritten: bool) -> dict[Tensor, str]:
    """The tensors on which two right runtimes need not agree, and why."""
    found: dict[Tensor, str] = {}
    for op in model.main.operators:
        name = f"operator {op.index} ({op.type})"
        if overruns_outputs(op):
            found |= dict.fromkeys(op.outputs, f"in TFLM {name} can write past its outputs' shapes")
        elif not keeps_unwritten:
            why = f"{name} can leave part of its output as the arena had it"
            found |= dict.fromkeys(partial_outputs(op), why)
    return found


def _is_discrete(operator: Operator, tensor: Tensor) -> bool:
    """Whether the last bit of an input can change it by much."""
    return tensor.dtype != "float32" or operator.type == DETECTION


def _differences(
    model: Model,
    narrowed: Mapping[Tensor, OutputSample],
    seen: Readout,
    expected: Expectation,
    tolerance: int,
) -> dict[Tensor, Difference]:
    samples = map(narrowed.get, model.main.outputs, seen.outputs)
    triples = zip(model.main.outputs, samples, expected.outputs, strict=True)
    return {each[0]: found for each in triples if (found := difference(model, *each, tolerance))}
