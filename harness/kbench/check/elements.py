"""Compares one output with what is expected of it, element by element."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from kbench.log.readout import Digest, OutputSample
from kbench.model.graph import Array, Model, Tensor
from kbench.result.record import Deviation

# A float passes within this share of the largest expected magnitude in its tensor.
FLOAT_TOLERANCE = 1e-4
_FLOAT_FLOOR = 1e-6  # and within this much, for tensors that are all but zero
_NARROW_INTEGERS = ("int8", "uint8", "int16")


@dataclass(frozen=True)
class Difference:
    text: str
    has_element: bool  # a checksum alone does not tell where
    deviation: Deviation | None = None
    is_tolerated: bool = False


def is_close(got: Digest, want: Digest, tensor: Tensor) -> bool:
    if got.magnitude is None or want.magnitude is None:
        return False
    if math.isnan(got.magnitude) and math.isnan(want.magnitude):
        return True
    floor = _FLOAT_FLOOR * tensor.size
    return math.isclose(got.magnitude, want.magnitude, rel_tol=FLOAT_TOLERANCE, abs_tol=floor)


def _step(model: Model, tensor: Tensor) -> float | None:
    """What one step of quantisation is in this output. An index or a true float has none."""
    if tensor.dtype.startswith(("int", "uint")):
        return 1 if tensor.quantization or tensor.dtype in _NARROW_INTEGERS else None
    for op in model.main.operators:
        if op.type == "DEQUANTIZE" and tensor in op.outputs and (source := op.input(0)):
            return (source.quantization and source.quantization.scales[0]) or None
    return None


def _float_limit(due: Array) -> float:
    import numpy as np

    return float(FLOAT_TOLERANCE * np.abs(due[np.isfinite(due)]).max(initial=0) + _FLOAT_FLOOR)


def allowance(model: Model, tensor: Tensor, due: Array, tolerance: int) -> float:
    """How far an element may be from its value in `due`, for `difference` to accept it."""
    step = _step(model, tensor) or 0
    if due.dtype.kind not in "fc":
        return step * tolerance
    return max(_float_limit(due), step * (tolerance + 0.5) if tolerance else 0)


def difference(
    model: Model, tensor: Tensor, got: OutputSample, want: OutputSample, tolerance: int
) -> Difference | None:
    if got.digest.crc == want.digest.crc:
        return None
    import numpy as np  # only now, since most runs agree to the bit

    common = min(len(got.head), len(want.head))
    actual, due = (np.frombuffer(side.head[:common], tensor.dtype) for side in (got, want))
    is_whole, is_float = actual.size == tensor.size, due.dtype.kind in "fc"
    if is_float:
        limit = _float_limit(due)
        wrong = np.flatnonzero(~np.isclose(actual, due, rtol=0, atol=limit, equal_nan=True))
    else:
        wrong = np.flatnonzero(actual != due)
    if not wrong.size:
        if is_float and (is_whole or is_close(got.digest, want.digest, tensor)):
            return None
        agreeing = f", though its first {actual.size:,} elements agree" if actual.size else ""
        return Difference(
            f"its checksum is wrong{agreeing}" + _unseen(tolerance), has_element=False
        )

    at, deviation, is_within = wrong[0], None, False
    others = f"{wrong.size:,} of {'' if is_whole else 'the first '}{actual.size:,} differ"
    if step := _step(model, tensor):
        with np.errstate(all="ignore"):
            steps = np.abs(actual[wrong].astype(float) - due[wrong].astype(float)) / step
        if np.isfinite(steps).all():
            steps = np.maximum(np.rint(steps), 1)
            at, is_within = wrong[np.argmax(steps > tolerance)], steps.max() <= tolerance
            deviation = Deviation(int(wrong.size), int(actual.size), int(steps.max()))
            others += f", by up to {deviation.steps:,}{' steps' if is_float else ''}"
    if is_within and not is_whole:
        return Difference(others + _unseen(tolerance), has_element=False, deviation=deviation)
    place = [int(index) for index in np.unravel_index(at, tensor.shape)]
    text = f"element {at}, at {place}, is {actual[at]} where {due[at]} is expected ({others})"
    return Difference(text, has_element=True, deviation=deviation, is_tolerated=bool(is_within))


def _unseen(tolerance: int) -> str:
    cure = "; this image prints no more, so give --tolerance with the model and not its folder"
    return cure if tolerance else ""


def summed(differences: Iterable[Difference]) -> Deviation | None:
    found = [each.deviation for each in differences if each.deviation]
    if not found:
        return None
    return Deviation(
        sum(each.elements for each in found),
        sum(each.compared for each in found),
        max(each.steps for each in found),
    )
