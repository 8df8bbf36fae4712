"""A runtime whose arena is shared is held to the part of an output that was written."""

import zlib

import numpy as np
import pytest

from kbench.check.oracle import Expectation
from kbench.check.verdict import judge
from kbench.log.readout import Digest, OutputSample, Readout
from kbench.model.graph import Model
from support.signal_cases import SignalCases

CASES = {
    "energy": (lambda made: made.energy(8, 2, 6), 1),
    "detector": (lambda made: made.detector(5, 2, 4), 3),
    "shapeless": (lambda made: made.detector(5, 2, 4, rows=1), 1),
    "whole stack": (lambda made: made.stacker(made.data((4,)), 0, 1, 1), 1),
    "no stack": (lambda made: made.stacker(made.data((4,)), 0, 1, 1), 0),
    "some frames": (lambda made: made.framer(made.data((4,)), 4, 2, False), 0),
}


@pytest.mark.parametrize(
    ("case", "wrong_element", "keeps_unwritten", "outputs"),
    [
        ("energy", 1, False, "match"),
        ("energy", 2, False, "mismatch"),
        ("energy", 6, False, "match"),
        ("energy", 6, True, "mismatch"),
        ("detector", 11, False, "mismatch"),
        ("detector", 12, False, "match"),
        ("detector", 12, True, "mismatch"),
        ("shapeless", 0, True, "unchecked"),
        ("whole stack", 7, False, "mismatch"),
        ("no stack", 7, False, "match"),
        ("some frames", 0, False, "unchecked"),
    ],
)
def test_one_wrong_element(case, wrong_element, keeps_unwritten, outputs):
    make, value = CASES[case]  # of every element, the flag and the count among them
    make(made := SignalCases())
    due = [np.full(tensor.size, value, tensor.dtype) for tensor in made.outputs]
    got = [values.copy() for values in due]
    got[0][wrong_element] += 1

    def samples(arrays):
        digests = tuple(Digest(zlib.crc32(values), None) for values in arrays)
        return digests, tuple(map(OutputSample, digests, map(bytes, arrays)))

    digests, seen = samples(got)
    verdict = judge(
        Model("", tuple(made.finish()), b""),
        [(0, tensor.index) for tensor in made.outputs],
        Readout(digests=digests, outputs=seen),
        Expectation(*samples(due)),
        keeps_unwritten=keeps_unwritten,
    )
    assert verdict.outputs == outputs
