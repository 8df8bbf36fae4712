"""The model's outputs, as a result keeps them."""

import math
import struct

from kbench.log.readout import OutputSample, Readout
from kbench.model.graph import Model, Tensor
from kbench.result.record import OutputValue

_MOST_KEPT = 1024  # elements; a larger output has only its checksum
# For struct, since a run of an unchanged build does not load numpy.
_CODES = {
    "bool": "B",
    "float16": "e",
    "float32": "f",
    "float64": "d",
    "int8": "b",
    "int16": "h",
    "int32": "i",
    "int64": "q",
    "uint8": "B",
    "uint16": "H",
    "uint32": "I",
    "uint64": "Q",
}


def output_values(model: Model, seen: Readout) -> tuple[OutputValue, ...]:
    if len(seen.outputs) != len(model.main.outputs):
        return ()
    return tuple(
        OutputValue(
            name=t.name, dtype=t.dtype, shape=t.shape, crc32=s.digest.crc, values=_values(t, s)
        )
        for t, s in zip(model.main.outputs, seen.outputs, strict=True)
    )


def _values(tensor: Tensor, sample: OutputSample) -> tuple[int | float | None, ...] | None:
    if tensor.size > _MOST_KEPT or tensor.dtype not in _CODES or len(sample.head) != tensor.nbytes:
        return None
    values = struct.unpack(f"<{tensor.size}{_CODES[tensor.dtype]}", sample.head)
    return tuple(value if math.isfinite(value) else None for value in values)
