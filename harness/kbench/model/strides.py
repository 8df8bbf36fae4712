"""Streaming models in which CIRCULAR_BUFFER ends most calls of the interpreter early.

kbench counts only the calls that reach the end as inferences, and makes the others between them.
"""

from dataclasses import dataclass

from kbench.model.custom_options import stored_options
from kbench.model.graph import Model, Operator

MOST_CALLS = 1024  # for one inference

# Where a buffer does not state its stride, TFLM guesses it from the layers of models that it knew.
_SLOTS_WITHOUT_STRIDE = (5, 13, 25)
_FIFTH_WITHOUT_STRIDE = (2, 96)


@dataclass(frozen=True)
class Stop:
    position: int  # of the buffer in the main subgraph
    period: int  # only one call in so many goes past it


def strides(model: Model) -> dict[Operator, int]:
    """Each buffer lets one in so many of the calls that reach it go on."""
    found, guessed = {}, 0
    for _, op in model.operators():
        if not (op.is_custom and op.type == "CIRCULAR_BUFFER" and op.outputs):
            continue
        stated = next(iter((stored_options(op) or {}).values()), 0)
        if isinstance(stated, int) and stated > 0:
            found[op] = stated
            continue
        shape, guessed = op.outputs[0].shape, guessed + 1
        is_known = any(slots in _SLOTS_WITHOUT_STRIDE for slots in shape[1:2])
        if is_known or (guessed == 5 and shape[2:] == _FIFTH_WITHOUT_STRIDE):
            found[op], guessed = 1, 0
        else:
            found[op] = 2
    return found


def stops(model: Model) -> list[Stop]:
    found, period, stride_of = [], 1, strides(model)
    for position, op in enumerate(model.main.operators):
        if stride_of.get(op, 1) > 1:
            period *= stride_of[op]
            found.append(Stop(position, period))
    return found


def calls_per_inference(model: Model) -> int:
    return max((stop.period for stop in stops(model)), default=1)
