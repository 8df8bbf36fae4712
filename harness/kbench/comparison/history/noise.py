"""How far a board's count moves when nothing has changed.

The test that a gate makes of two results would call one in twenty quiet commits a step, and knows
nothing of what a reset changes. A history has more evidence: the scatter from run to run.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from kbench.base.measures import EXACT_MEASURES
from kbench.comparison.history.record import Point

# The limits, in standard deviations.
_WITHIN_A_RUN, _BETWEEN_RUNS = 4, 5
FEWEST_MOVES = 4  # that tell a scatter
_MANY_MOVES = 12  # among fewer, most may be real changes
_MOST_FROM_FEW = 0.05  # so a few moves excuse no more than this
_LEAST = 0.0005  # a count that varies at all has rare jitter that a median does not see


def noise_of(points: Sequence[Point]) -> float | None:
    """As a share of the count. None if neither samples nor other runs tell."""
    if points[0].run.result.measure in EXACT_MEASURES:
        return 0
    points = [point for point in points if point.count and not point.run.flaw]
    scatters = [scatter for point in points if (scatter := _scatter(point)) is not None]
    pairs = list(pairwise(points))
    unchanged = [pair for pair in pairs if _is_rebuilt(*pair) is False]
    is_unexplained = any(a.count != b.count and not _is_rebuilt(a, b) for a, b in pairs)
    if scatters and not any(scatters) and not is_unexplained:
        return 0  # a simulator of the RTL, or a core with nothing to disturb it
    limits = [_WITHIN_A_RUN * median(scatters)] if scatters else []
    moves = unchanged if len(unchanged) >= FEWEST_MOVES else pairs
    if len(moves) >= FEWEST_MOVES:
        # For normal noise, the median move between two runs is 0.95 standard deviations.
        deviation = median(abs(b.count / a.count - 1) for a, b in moves) / 0.95
        # An estimate from few moves is often too low.
        limit = _BETWEEN_RUNS * deviation * (1 + FEWEST_MOVES / len(moves))
        is_sure = moves is unchanged or len(moves) >= _MANY_MOVES
        limits.append(limit if is_sure else min(limit, _MOST_FROM_FEW))
    if not limits:
        return None
    one_tick = 1 / min(point.count for point in points)
    return max(*limits, _LEAST, one_tick)


def _is_rebuilt(before: Point, after: Point) -> bool | None:
    """None if a result does not say which image it is of."""
    old, new = before.run.result.build_id, after.run.result.build_id
    return old != new if old and new else None


def _scatter(point: Point) -> float | None:
    """The standard deviation of all its inferences, over its count."""
    results = [run.result for run in point.repeats]
    samples = [sample for result in results for sample in result.iterations or [result.cycles]]
    if len(samples) < 2:
        return None
    mean = fmean(samples)
    return math.sqrt(sum((each - mean) ** 2 for each in samples) / (len(samples) - 1)) / point.count
