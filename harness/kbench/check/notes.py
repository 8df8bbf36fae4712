"""What a reader should know of how the outputs were checked."""

from collections.abc import Collection, Iterator

from kbench.check.verdict import Verdict
from kbench.model.graph import Model


def notes_on(
    verdict: Verdict, model: Model, lacks_oracle: str | None, rounds_by_version: Collection[str]
) -> Iterator[str]:
    if "reference" in verdict.against:
        yield f"The outputs were checked against the reference kernels, since {lacks_oracle}."
    if verdict.outputs == "match" and verdict.differing:
        alone = ", ".join(map(str, verdict.checked_alone))
        yield (
            f"From operator {verdict.differing[0]} on, checksums differ. The tolerance was applied "
            f"to the model's outputs{f', and to operator {alone} alone' if alone else ' only'}."
        )
    kind = next((op.type for op in model.main.operators if op.index == verdict.operator), None)
    deviation = verdict.difference.deviation if verdict.difference else None
    may_be_rounding = verdict.differing and (deviation is None or deviation.steps == 1)
    if may_be_rounding and kind in rounds_by_version:
        yield (
            f"TFLM's versions round {kind} differently, so a difference of one step may only mean "
            "that the library is another version. --tolerance allows for it."
        )
