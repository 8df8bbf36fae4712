"""`--only`: some operators alone, fed what they are fed inside their model."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.check import oracle
from kbench.model.extraction import extract, outside_inputs, select
from kbench.model.graph import Model
from kbench.model.reader import read_model


@dataclass(frozen=True)
class Isolated:
    model: Model
    inputs: list[bytes]
    indices: tuple[int, ...]  # of its operators, in the whole model


def isolate(model: Model, inputs: Sequence[bytes], wish: str, warmup: int) -> Isolated:
    """The inputs are those of the first timed inference, from Google's interpreter."""
    operators = select(model, wish)
    progress.step("Taking the operators' inputs from Google's interpreter")
    try:
        values = oracle.tensor_values(model, inputs, outside_inputs(operators), warmup)
    except oracle.OracleUnavailable as reason:
        raise InputError(f"--only needs the operators' real inputs, but {reason}") from reason
    part = read_model(extract(operators), f"{model.name} (only {wish})")
    return Isolated(part, values, tuple(op.index for op in operators))
