"""`--expect-output`: the outputs that the user's own file holds a run to."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.check.elements import difference, summed
from kbench.check.oracle_child import magnitude
from kbench.check.steadiness import inferences
from kbench.check.verdict import Verdict
from kbench.log.readout import Digest, OutputSample, Readout
from kbench.model.graph import Model, Tensor, format_shape
from kbench.model.inputs import file_inputs
from kbench.model.source import MAX_MODEL_BYTES


@dataclass(frozen=True)
class Golden:
    path: Path
    outputs: tuple[bytes, ...]  # of all the model's outputs, or of its first


def read_golden(path: Path, model: Model) -> Golden:
    data, tensors = read_limited(path, "expected output", MAX_MODEL_BYTES), model.main.outputs
    for wanted in (tensors, tensors[:1]):  # upstream's test_data_output has only the first
        try:
            return Golden(path, tuple(file_inputs(wanted, data, path)))
        except InputError:
            continue
    listed = ", ".join(f"{t.name!r}: {format_shape(t.shape)} {t.dtype}" for t in tensors)
    raise InputError(
        f"expected output {path}, of {len(data):,} bytes, does not fit the model's outputs "
        f"({listed}); give their {sum(t.nbytes for t in tensors):,} raw bytes, or a .npy or .npz "
        "file of their shapes and types"
    )


def with_golden(verdict: Verdict, golden: Golden, model: Model, seen: Readout) -> Verdict:
    if verdict.outputs == "mismatch":
        return verdict
    if len(seen.outputs) != len(model.main.outputs):
        return Verdict("mismatch", "the image did not report the outputs for --expect-output")
    found = {
        tensor: each
        for tensor, got, data in zip(model.main.outputs, seen.outputs, golden.outputs, strict=False)
        if (each := difference(model, tensor, got, _sample(tensor, data), verdict.tolerance))
    }
    deviation = summed(found.values())
    for tensor, each in found.items():
        if not each.is_tolerated:
            runs = f" after {inferences(seen)} inferences" if model.outputs_vary else ""
            finding = f"the output {tensor.name!r}{runs} differs from {golden.path.name}"
            failed = Verdict("mismatch", finding, None, each, deviation=deviation)
            return replace(failed, against=("file",), tolerance=verdict.tolerance)
    if verdict.outputs == "match":
        against = (*verdict.against, "file")
        return replace(verdict, against=against, deviation=verdict.deviation or deviation)
    if len(golden.outputs) < len(seen.outputs):
        return verdict
    return Verdict("match", against=("file",), tolerance=verdict.tolerance, deviation=deviation)


def _sample(tensor: Tensor, data: bytes) -> OutputSample:
    weighed = magnitude(tensor.values(data)) if tensor.dtype == "float32" else None
    return OutputSample(Digest(zlib.crc32(data), weighed), data)
