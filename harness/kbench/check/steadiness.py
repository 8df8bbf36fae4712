"""Faults that show between one inference and another, most of them without any oracle."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import replace

from kbench.check.oracle import Expectation
from kbench.check.verdict import Verdict
from kbench.log.readout import Readout
from kbench.model.graph import Model

_CURE = "look for a call that is skipped, or for memory that is read before it is written"


def with_steadiness(
    verdict: Verdict, model: Model, seen: Readout, expected: Expectation | None
) -> Verdict:
    """A wrong output stays the finding, unless a fault here is nearer to its cause."""
    operators = model.main.operators

    def blamed(position: int, fault: str) -> Verdict:
        op = operators[position]
        finding = f"operator {op.index} ({op.type}) {fault}"
        return replace(failed(finding), operator=op.index)

    def failed(finding: str) -> Verdict:
        return Verdict("mismatch", finding, against=verdict.against, tolerance=verdict.tolerance)

    def is_earlier(position: int) -> bool:
        if verdict.outputs != "mismatch" or not verdict.differing:
            return position < len(operators)
        return position < len(operators) and operators[position].index < verdict.differing[0]

    if (at := seen.stray_operator) is not None and is_earlier(at):
        return blamed(at, "writes to the arena outside its own output; check its indices")
    if (at := seen.unsteady_operator) is not None and is_earlier(at):
        return blamed(at, f"gives another output for the same input in a later inference; {_CURE}")
    if verdict.outputs == "mismatch" or _is_history_right(model, seen, expected, verdict):
        return verdict
    return failed(f"an inference before the last gave other outputs than it should; {_CURE}")


def inferences(seen: Readout) -> int:
    """How many came before the report. Without a warm-up, the checked one is an extra."""
    return (seen.warmup or 1) + len(seen.iterations)


def _is_history_right(
    model: Model, seen: Readout, expected: Expectation | None, verdict: Verdict
) -> bool:
    """The image chains the checksums of every inference's outputs."""
    if seen.history is None:
        return True
    if not model.outputs_vary:
        return seen.history == _chained([s.digest.crc for s in seen.outputs] * inferences(seen))
    # With state or frames they must be the oracle's, which only exact arithmetic can promise.
    tensors = (tensor for graph in model.subgraphs for tensor in graph.tensors)
    is_exact = not any(tensor.dtype.startswith(("float", "complex")) for tensor in tensors)
    is_exact &= not verdict.has_undefined
    if expected is None or verdict.outputs != "match" or verdict.tolerance or not is_exact:
        return True
    return expected.history in (None, seen.history)


def _chained(checksums: Sequence[int]) -> int:
    return zlib.crc32(struct.pack(f"<{len(checksums)}I", *checksums))
