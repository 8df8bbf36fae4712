"""`--only`: some operators alone, fed what they are fed inside their model."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.check import oracle
from kbench.config.options import Options
from kbench.measurement.frames import untimed
from kbench.model.extraction import extract, outside_inputs, select, with_state
from kbench.model.graph import Model, Operator
from kbench.model.reader import read_model
from kbench.model.strides import calls_per_inference, stops
from kbench.model.validation import list_operators

_MOST_FRAME_BYTES = 2**24


@dataclass(frozen=True)
class Isolated:
    model: Model
    frames: list[bytes]
    indices: tuple[int, ...]  # of its operators, in the whole model
    notes: tuple[str, ...]


def isolate(model: Model, frames: Sequence[bytes], wish: str, options: Options) -> Isolated:
    chosen = select(model, wish)
    operators = with_state(model, chosen)
    part = read_model(extract(operators, model.subgraphs), f"{model.name} (only {wish})")
    progress.step("Taking the operators' inputs from Google's interpreter")
    try:
        if part.has_state or len(frames) > 1:
            fed, notes = _every_call(model, frames, operators, part, options)
        else:  # those of the first timed inference
            tensors, notes = outside_inputs(operators), []
            fed = [b"".join(oracle.tensor_values(model, frames, tensors, options.warmup))]
    except oracle.OracleUnavailable as reason:
        raise InputError(f"--only needs the operators' real inputs, but {reason}") from reason
    if added := [(0, op) for op in operators if op not in chosen]:
        notes.append(
            "The total includes the operators that name, set up and write the variables of those "
            f"that --only chose: {list_operators(added)}."
        )
    return Isolated(part, fed, tuple(op.index for op in operators), tuple(notes))


def _every_call(
    model: Model, frames: Sequence[bytes], operators: list[Operator], part: Model, options: Options
) -> tuple[list[bytes], list[str]]:
    """From the first call on, so that the operators' state grows as it does in the model."""
    tensors = outside_inputs(operators)
    needed = (untimed(options) + options.iterations) * calls_per_inference(part)
    count = min(needed, max(1, _MOST_FRAME_BYTES // max(1, sum(t.nbytes for t in tensors))))
    passed = (stop.period for stop in stops(model) if stop.position < operators[0].index)
    fed = oracle.tensor_frames(model, frames, tensors, count, max(passed, default=1))
    if len(set(fed)) == 1:
        return fed[:1], []
    short = f"The operators' inputs are those of the first {count:,} calls, and then begin again."
    return fed, [short] if count < needed else []
