"""Narrows the comparison of an output to the part that its operator wrote."""

import zlib
from collections.abc import Collection, Mapping, Sequence

from kbench.log.readout import Digest, OutputSample
from kbench.model.custom_options import stored_options
from kbench.model.graph import Model, Operator, Tensor
from kbench.model.partial_outputs import DETECTION, detection_rows, overruns_outputs


def written_only(
    model: Model,
    partial: Collection[Tensor],
    seen: Sequence[OutputSample],
    expected: Sequence[OutputSample],
) -> dict[Tensor, OutputSample]:
    """Outputs as they were seen, but as expected where nothing was written, if that is known."""
    got, due = (
        {
            t: s.head
            for t, s in zip(model.main.outputs, side, strict=True)
            if len(s.head) == t.nbytes
        }
        for side in (seen, expected)
    )
    found = {}
    for op in model.main.operators:
        for tensor in op.outputs:
            is_known = tensor in partial and tensor in got and tensor in due
            if is_known and (span := _written_bytes(op, tensor, due)):
                whole = bytearray(due[tensor])
                whole[span] = got[tensor][span]
                found[tensor] = OutputSample(Digest(zlib.crc32(whole), None), bytes(whole))
    return found


def _written_bytes(op: Operator, tensor: Tensor, due: Mapping[Tensor, bytes]) -> slice | None:
    options, last = stored_options(op) or {}, op.outputs[-1]
    start, end = options.get("start_index"), options.get("end_index")
    if op.type == "SignalEnergy" and isinstance(start, int) and isinstance(end, int):
        return slice(4 * start, 4 * end)
    if last not in due or overruns_outputs(op):
        return None
    if op.type in ("SignalFramer", "SignalStacker") and any(due[last]):  # its flag of validity
        return slice(tensor.nbytes)
    if op.type == "SignalStacker":
        return slice(0)
    if op.type == DETECTION and detection_rows(op) == options.get("max_detections"):  # no gaps
        count = int(last.values(due[last]).flat[0])
        return slice(count * (16 if tensor is op.outputs[0] else 4))
    return None
