"""Words the refusal of a model, with a cure that depends on whether TFLM has the operators."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.base.errors import InputError
from kbench.base.text import plural
from kbench.model.graph import Model, Operator, operator_position
from kbench.model.tflm_limits import is_in_tflm
from kbench.model.validation import with_positions

_MOST_REASONS = 3  # for one type of operator


@dataclass(frozen=True)
class Refused:
    subgraph: int
    operator: Operator
    reason: str


def refusal(model: Model, refused: Sequence[Refused]) -> InputError:
    lacking = [each for each in refused if not is_in_tflm(each.operator)]
    others = _listed([each for each in refused if is_in_tflm(each.operator)])
    if not lacking:
        return InputError(
            f"the builtin runtime cannot run {model.name}. It does not support: {others}. "
            "TFLM has these operators, so try your build of it with --tflm-lib and --tflm-include"
        )
    cure = "Replace these operators in the model"
    if any(each.operator.is_custom for each in lacking):
        cure += ", or give a custom operator's kernel with --source and --tflm-lib"
    also = f" Nor does the builtin runtime support: {others}." if others else ""
    return InputError(
        f"TFLM itself cannot run {model.name}. It does not support: {_listed(lacking)}."
        f"{also} {cure}"
    )


def _listed(refused: Sequence[Refused]) -> str:
    by_type: dict[str, dict[str, list[str]]] = {}
    for each in refused:
        positions = by_type.setdefault(each.operator.type, {}).setdefault(each.reason, [])
        positions.append(operator_position(each.subgraph, each.operator))
    parts: list[str] = []
    for name, by_reason in by_type.items():
        groups = list(by_reason.items())
        parts += (with_positions(f"{name} {why}".strip(), at) for why, at in groups[:_MOST_REASONS])
        if rest := sum(len(at) for _, at in groups[_MOST_REASONS:]):
            parts.append(plural(rest, f"other {name} operator"))
    return "; ".join(parts)
