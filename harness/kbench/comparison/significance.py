"""Tells a change from the scatter of its samples."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

from kbench.comparison.record import Change

_LEVEL = 0.05


def tested(base: float, new: float, before: Sequence[int], after: Sequence[int]) -> Change:
    """A change is called noise only on evidence, since noise passes a gate.

    A single sample is no evidence. Samples that do not overlap, which includes those that do not
    vary, differ however few they are.
    """
    if min(len(before), len(after)) < 2 or base == new:
        return Change(base, new)
    lower, higher = (before, after) if new > base else (after, before)
    if max(lower) < min(higher) or len({*lower, *higher}) == 1:
        return Change(base, new)
    p_value = _rank_test(lower, higher)
    return Change(base, new, p_value, is_noise=p_value >= _LEVEL)


def _rank_test(lower: Sequence[int], higher: Sequence[int]) -> float:
    """One-sided Mann-Whitney, by the normal approximation with ties.

    Ranks suit a median, and one interrupted inference cannot hide a change as it can in a t-test.
    """
    ordered = sorted(lower)
    wins = sum(bisect_left(ordered, value) + bisect_right(ordered, value) for value in higher) / 2
    pairs, size = len(lower) * len(higher), len(lower) + len(higher)
    ties = sum(n**3 - n for n in Counter([*lower, *higher]).values())
    deviation = math.sqrt(pairs / 12 * (size + 1 - ties / (size * (size - 1))))
    return NormalDist().cdf((pairs / 2 - wins + 0.5) / deviation)
