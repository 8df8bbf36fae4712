"""Changes in words, the same for the gate and for every report."""

import math

from kbench.base.text import count, printable
from kbench.comparison.record import Change, OperatorChange


def growth(change: Change) -> str:
    """A signed percentage, which is 0% only if nothing changed."""
    if change.ratio is None:
        return ""
    if math.isinf(change.ratio):
        return "from 0"
    if not change.delta:
        return "0%"
    if change.ratio >= 11:
        return f"{change.ratio:,.1f}x"
    share = change.ratio - 1
    if abs(share) < 0.00005:
        return "+<0.01%" if change.delta > 0 else "-<0.01%"
    return f"{share:+.2%}" if abs(share) < 0.1 else f"{share:+.1%}"


def movement(change: Change, unit: str) -> str:
    if change.base is None or change.new is None:
        return f"was inserted, and takes {count(change.delta)} {unit}"
    if not change.delta:
        return f"stayed at {count(change.new)} {unit}"
    verb = "grew" if change.delta > 0 else "fell"
    return f"{verb} from {count(change.base)} to {count(change.new)} {unit} ({growth(change)})"


def operator_name(row: OperatorChange) -> str:
    return f"operator {row.latest.index} ({printable(row.op)})"


def operator_label(row: OperatorChange) -> str:
    """With its layer's name, and what became of it."""
    status = "" if row.status == "kept" else f" ({row.status})"
    return f"#{row.latest.index} {row.latest.label}{status}"


def tone_of(change: Change) -> str:
    return "" if change.is_noise or not change.delta else "bad" if change.delta > 0 else "good"
