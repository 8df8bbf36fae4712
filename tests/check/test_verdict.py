"""Which differences are a kernel's fault, and which are not."""

import zlib

import numpy as np
import pytest

from kbench.check.oracle import Expectation
from kbench.check.verdict import judge
from kbench.log.readout import Digest, OutputSample, Readout
from kbench.model.graph import Model
from kbench.model.writer import GraphBuilder

FLOATS, BYTES = np.array([1, -2], np.float32), np.array([3, 4], np.int8)
LAST_BITS, WRONG_FLOATS, WRONG_BYTES = FLOATS * 1.000001, FLOATS * 1.01, BYTES + 1


def verdict(kinds, seen):
    """A chain of operators that should give FLOATS or BYTES, and gave `seen`."""
    graph = GraphBuilder()
    value = graph.input((2,), "float32")
    for kind, values in zip(kinds, seen, strict=True):
        source, value = value, graph.tensor((2,), values.dtype.name)
        graph.add(kind, [source], [value])

    def samples(arrays):
        sums = (float(np.abs(a).sum()) if a.dtype == np.float32 else None for a in arrays)
        digests = tuple(map(Digest, map(zlib.crc32, arrays), sums))
        return digests, (OutputSample(digests[-1], arrays[-1].tobytes()),)

    digests, outputs = samples(seen)
    expected = Expectation(*samples([FLOATS if a.dtype == np.float32 else BYTES for a in seen]))
    model, watches = (
        Model("", (graph.finish([value]),), b""),
        [(i, i + 1) for i in range(len(seen))],
    )
    found = judge(model, watches, Readout(digests=digests, outputs=outputs), expected)
    return found.outputs, found.operator


@pytest.mark.parametrize(
    ("first", "seen", "expected"),
    [
        ("TANH", [LAST_BITS, LAST_BITS, LAST_BITS], ("match", None)),
        ("TANH", [LAST_BITS, WRONG_FLOATS, FLOATS], ("mismatch", 1)),
        ("TANH", [FLOATS, WRONG_BYTES, BYTES], ("mismatch", 1)),
        ("TANH", [LAST_BITS, WRONG_BYTES, BYTES], ("match", None)),
        ("TANH", [LAST_BITS, WRONG_BYTES, WRONG_BYTES], ("unchecked", None)),
        ("TANH", [LAST_BITS, BYTES, WRONG_BYTES], ("mismatch", 2)),
        ("SignalEnergy", [WRONG_BYTES, WRONG_BYTES, BYTES], ("match", None)),
        ("SignalEnergy", [WRONG_BYTES, BYTES, WRONG_BYTES], ("mismatch", 2)),
    ],
)
def test_verdict(first, seen, expected):
    assert verdict([first, "QUANTIZE", "RELU"], seen) == expected
