"""How much a result may differ from its baseline."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from kbench.base.errors import InputError
from kbench.base.units import parse_percent
from kbench.config.kinds import SWITCH

TRIVIAL_SHARE = Fraction(1, 100)
# The field of `Limits` that each option sets.
FIELDS = {
    "fail_above": "total",
    "fail_op_above": "operator",
    "fail_arena_above": "arena",
    "fail_code_above": "code",
    "fail_weights_above": "weights",
    "fail_output_change": "same_outputs",
    "ignore_ops_below": "trivial",
}


@dataclass(frozen=True)
class Limits:
    """How much each figure may grow, as a share of BASE."""

    total: Fraction | None = None
    operator: Fraction | None = None
    arena: Fraction | None = None
    code: Fraction | None = None
    weights: Fraction | None = None
    same_outputs: bool = False
    trivial: Fraction = TRIVIAL_SHARE  # of the total; smaller operators are not gated

    @property
    def limits_growth(self) -> bool:
        shares = self.total, self.operator, self.arena, self.code, self.weights
        return any(share is not None for share in shares)

    @property
    def is_gate(self) -> bool:
        return self.limits_growth or self.same_outputs

    def updated(self, options: Mapping[str, Any]) -> "Limits":
        """`options` are keys of `FIELDS`, with values as the user wrote them, or None."""
        fields: dict[str, Any] = {}
        for name, value in options.items():
            if value is not None:
                parse = SWITCH.parse if FIELDS[name] == "same_outputs" else parse_percent
                fields[FIELDS[name]] = parse(name.replace("_", "-"), value)
        return dataclasses.replace(self, **fields)


def read_limits(**options: Any) -> Limits:
    limits = Limits().updated(options)
    if options.get("ignore_ops_below") is not None and limits.operator is None:
        raise InputError("--ignore-ops-below only narrows --fail-op-above; give that too")
    return limits
