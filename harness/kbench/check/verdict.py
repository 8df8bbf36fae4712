"""Compares a measurement's digests and outputs with the oracle's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from kbench.check.oracle import Expectation, has_state
from kbench.log.readout import Digest, OutputSample, Readout
from kbench.model.graph import Model, Operator, Tensor

# A float passes within this share of the largest expected magnitude in its tensor.
FLOAT_TOLERANCE = 1e-4
_FLOAT_FLOOR = 1e-6  # and within this much, for tensors that are all but zero

# These can leave part of their output as the arena had it, and two arenas need not agree.
_PARTIAL_WRITERS = ("SignalEnergy", "SignalFramer", "SignalStacker", "TFLite_Detection_PostProcess")
_ROUNDING = "floats that agree within the tolerance round differently in"


@dataclass(frozen=True)
class Difference:
    text: str
    has_element: bool  # a checksum alone does not tell where


@dataclass(frozen=True)
class Verdict:
    outputs: Literal["match", "mismatch", "unchecked"]
    finding: str | None = None
    operator: int | None = None  # the first that differs
    difference: Difference | None = None
    afterword: str = ""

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
) -> Verdict:
    """`is_from_low_divide` is asked about an operator's checksum, on a core with that fault."""
    if seen.checked_operators == 0:  # the library has no profiling, so no operator was seen
        watches, expected = (), Expectation((), expected.outputs)
    if len(seen.digests) != len(expected.digests) or len(seen.outputs) != len(expected.outputs):
        return Verdict("unchecked", "the image did not report the tensors that its manifest lists")
    rounded: set[Tensor] = set()  # floats that differ only in their last bits
    strayed: dict[Tensor, str] = {}  # what differs though no kernel need be wrong, and why
    for (op, index), got, want in zip(watches, seen.digests, expected.digests, strict=True):
        operator, tensor = model.main.operators[op], model.main.tensors[index]
        if got.crc == want.crc:
            continue
        sources = [t for t in operator.inputs if t]
        name = f"operator {operator.index} ({operator.type})"
        if excuse := next((strayed[t] for t in sources if t in strayed), None):
            strayed[tensor] = excuse
        elif operator.type in _PARTIAL_WRITERS:
            strayed[tensor] = f"{name} can leave part of its output unwritten"
        elif _is_close(got, want, tensor):
            rounded.add(tensor)
        elif tensor.dtype != "float32" and rounded.intersection(sources):
            strayed[tensor] = f"{_ROUNDING} {name}"
        elif is_from_low_divide and is_from_low_divide(operator, got.crc):
            strayed[tensor] = f"this core's float divide can be one step low, which changes {name}"
        else:
            found = _differences(model, seen, expected).get(tensor)
            finding = f"{name} is the first whose output differs"
            return Verdict("mismatch", finding, operator.index, found)

    for tensor, found in _differences(model, seen, expected).items():
        if tensor in strayed or (rounded and has_state(model)):
            why = strayed.get(tensor, f"{_ROUNDING} the model's state")
            return Verdict("unchecked", f"{why}, so the outputs cannot be compared")
        writer = next((op for op in model.main.operators if tensor in op.outputs), None)
        by = f" of operator {writer.index} ({writer.type})" if writer else ""
        finding = f"the output {tensor.name!r}{by} differs after the last inference"
        return Verdict("mismatch", finding, writer.index if writer else None, found)
    return Verdict("match")


def _is_close(got: Digest, want: Digest, tensor: Tensor) -> bool:
    if got.magnitude is None or want.magnitude is None:
        return False
    if math.isnan(got.magnitude) and math.isnan(want.magnitude):
        return True
    floor = _FLOAT_FLOOR * tensor.size
    return math.isclose(got.magnitude, want.magnitude, rel_tol=FLOAT_TOLERANCE, abs_tol=floor)


def _differences(model: Model, seen: Readout, expected: Expectation) -> dict[Tensor, Difference]:
    triples = zip(model.main.outputs, seen.outputs, expected.outputs, strict=True)
    return {triple[0]: found for triple in triples if (found := _difference(*triple))}


def _difference(tensor: Tensor, got: OutputSample, want: OutputSample) -> Difference | None:
    if got.digest.crc == want.digest.crc:
        return None
    import numpy as np  # only now, since most runs agree to the bit

    actual = np.frombuffer(got.head, tensor.dtype)
    due = np.frombuffer(want.head, tensor.dtype)[: actual.size]
    is_whole = actual.size == tensor.size
    is_float = due.dtype.kind in "fc"
    if is_float:
        limit = FLOAT_TOLERANCE * np.abs(due[np.isfinite(due)]).max(initial=0) + _FLOAT_FLOOR
        wrong = np.flatnonzero(~np.isclose(actual, due, rtol=0, atol=limit, equal_nan=True))
    else:
        wrong = np.flatnonzero(actual != due)
    if wrong.size:
        at = wrong[0]
        place = [int(step) for step in np.unravel_index(at, tensor.shape)]
        others = f" ({wrong.size:,} of {actual.size:,} differ)" if is_whole else ""
        text = f"element {at}, at {place}, is {actual[at]} where {due[at]} is expected{others}"
        return Difference(text, has_element=True)
    if is_float and (is_whole or _is_close(got.digest, want.digest, tensor)):
        return None
    text = f"its checksum is wrong, though its first {actual.size:,} elements agree"
    return Difference(text, has_element=False)
