"""How numbers are written in every report."""

import math
import statistics
from collections.abc import Sequence

from kbench.base.text import count

FIGURE_WIDTH = 5  # what `brief`, `ratio` and `percent` aim to fit in
_EIGHTHS = " ▏▎▍▌▋▊▉█"

# Limits such as 999.5 and 0.0005 are where rounding would add a digit, or leave only zeros.


def signed(value: float) -> str:
    return f"+{count(value)}" if value > 0 else count(value)


def brief(value: float) -> str:
    """In at most five characters: 320k, 1.25M."""
    for unit in ("", "k", "M", "G"):
        if value < 999.5:
            return f"{value:.3g}{unit}"
        value /= 1000
    return f"{value:.3g}T"


def ratio(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"{value:.2f}" if value < 9.995 else f"{value:.1f}" if value < 999.95 else brief(value)


def percent(share: float) -> str:
    if math.isnan(share):
        return ""
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if share < 0.9995 else f"{share:.0%}"


def spread_of(samples: Sequence[int]) -> float | None:
    """The range of the samples over their median."""
    if len(samples) < 2:
        return None
    extent, middle = max(samples) - min(samples), abs(statistics.median(samples))
    return extent / middle if middle else None if extent else 0


def spread(value: float | None) -> str:
    """In at most six characters, and 0% only if nothing varied."""
    if value is None:
        return ""
    return "0%" if not value else percent(value) if value < 10 else f"{brief(value)}x"


def bar(fraction: float, width: int, ascii_only: bool) -> str:
    eighths = round(8 * width * min(max(fraction, 0), 1))
    if ascii_only:
        return "#" * round(eighths / 8)
    return (_EIGHTHS[8] * (eighths // 8) + _EIGHTHS[eighths % 8]).rstrip()
