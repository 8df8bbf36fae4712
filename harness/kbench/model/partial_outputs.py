"""The few operators that can leave part of an output as they found it, or write past its end."""

from collections.abc import Callable, Mapping
from typing import Any

from kbench.model.custom_options import stored_options
from kbench.model.graph import Operator, Subgraph, Tensor

DETECTION = "TFLite_Detection_PostProcess"

# How many of its first outputs an operator with these options may not write whole.
_PARTIAL: dict[str, Callable[[Mapping[str, Any], Tensor], int]] = {
    "CIRCULAR_BUFFER": lambda *_: 1,  # its output is its state
    "SignalEnergy": lambda has, first: (
        (has.get("start_index"), has.get("end_index")) != (0, first.size)
    ),
    "SignalFramer": lambda has, _: not has.get("prefill"),
    "SignalStacker": lambda has, _: (
        (has.get("stacker_right_context"), has.get("stacker_step")) != (0, 1)
    ),
    DETECTION: lambda has, first: (
        0 if has.get("use_regular_nms") and first.size / 4 == has.get("max_detections") else 3
    ),
}


def partial_outputs(op: Operator) -> tuple[Tensor, ...]:
    """Those whose contents depend on what the arena held. A variable's start is defined."""
    if not (op.is_custom and op.type in _PARTIAL and op.outputs):
        return ()
    count = _PARTIAL[op.type](stored_options(op) or {}, op.outputs[0])
    return tuple(t for t in op.outputs[:count] if t.data is None and not t.is_variable)


def all_partial_outputs(graph: Subgraph) -> list[Tensor]:
    return [tensor for op in graph.operators for tensor in partial_outputs(op)]


def detection_rows(op: Operator) -> int:
    """How many rows of its outputs TFLM's detection operator may reach, whatever their shapes."""
    options = stored_options(op) or {}
    keys = ("max_detections", "max_classes_per_detection", "num_classes")
    most, each, classes = (n if isinstance(n := options.get(key), int) else 1 for key in keys)
    each = 1 if options.get("use_regular_nms") else min(each, classes)
    return max(most * each * each - 1, 0) + 1


def overruns_outputs(op: Operator) -> bool:
    """Whether TFLM may write past an output, into whatever its own plan has put next."""
    if not (op.is_custom and op.type == DETECTION):
        return False
    rows = detection_rows(op)
    return any(t.size < rows * n for t, n in zip(op.outputs, (4, 1, 1), strict=False))
