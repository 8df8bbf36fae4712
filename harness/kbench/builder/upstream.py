"""The firmware that gives upstream's lines and markers, for the kelvin_benchmark_* macros."""

from kbench.runtimes.sources import Unit
from kbench.target.spec import Target

UPSTREAM_LOG_BYTES = 512  # seven lines, one of which has the benchmark's name


def upstream_unit(target: Target) -> Unit:
    flags = (
        "-Os",
        f"-DKBENCH_CLOCK_HZ={target.counts_per_second or 0}",
        f"-DKBENCH_FLUSHES={int(target.core_traits.needs_flushes)}",
        f"-DKBENCH_HAS_HEADER={int(target.halt_traits.has_header)}",
    )
    return Unit("firmware/bench/upstream.cc", flags)
