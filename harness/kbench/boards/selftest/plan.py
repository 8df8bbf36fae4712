"""What the self-test tries on a target, and in which order."""

import re

from kbench.base import resources
from kbench.target.spec import Region, Target

TICKS = 9  # enough intervals to show how unevenly they arrive
VLEN = "vlen"

_TIMED_SECONDS = 2  # makes an adapter's latency about 1% of the span
_ASSUMED_HZ = 16_000_000  # only sets how long the timing takes
_PROBE = re.compile(r"^probe (\w+)", re.MULTILINE)


def regions(target: Target) -> list[Region]:
    """Those that the self-test lives in come first, since each is checked against the earlier."""
    data = next(region for region in target.memory if "data" in region.holds)
    return sorted(target.memory, key=lambda region: region not in (target.code_region, data))


def probes(target: Target) -> list[str]:
    known = _PROBE.findall((resources.FIRMWARE / "selftest/extensions.S").read_text())
    names = [name for name in target.extensions if name in known]
    return [*names, VLEN] if target.has_vectors else names


def cycles_per_tick(target: Target) -> int:
    return (target.timer_hz or target.clock_hz or _ASSUMED_HZ) * _TIMED_SECONDS // (TICKS - 1)
