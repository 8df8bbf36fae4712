"""Bencher Metric Format, version 0: benchmarks by name, each with its measures."""

import json
from collections.abc import Mapping

from kbench.base import progress
from kbench.base.digests import digest
from kbench.comparison.history.grouping import by_line
from kbench.comparison.history.order import in_order
from kbench.comparison.history.record import Run
from kbench.result.record import Result

_MAX_NAME_BYTES = 1024  # Bencher's limit
_DIGEST_DIGITS = 12

_Measures = dict[str, dict[str, float]]


def format_bencher(results: Mapping[str, Result]) -> str:
    """A file has room for one value of each benchmark, so the newest result gives it."""
    benchmarks: dict[str, _Measures] = {}
    for (name, _), runs in by_line(in_order(results)[0]).items():
        newest = runs[-1]
        if len(runs) > 1:
            progress.warn(
                f"{name} has {len(runs):,} results, and Bencher takes one at a time; "
                f"only the newest, {newest.label}, is written"
            )
        if newest.flaw:
            progress.warn(f"{newest.label} has {newest.flaw}, so its figures are not written")
        benchmarks.setdefault(_within_limit(name), {}).update(_measures(newest))
    return json.dumps(benchmarks, indent=2) + "\n"


def _within_limit(name: str) -> str:
    """A name ends in a bracket, so Bencher never takes it for a slug, a UUID or one to ignore."""
    data = name.encode()
    if len(data) <= _MAX_NAME_BYTES:
        return name
    ending = f"... [{digest(data)[:_DIGEST_DIGITS]}]"
    return data[: _MAX_NAME_BYTES - len(ending)].decode(errors="ignore") + ending


def _measures(run: Run) -> _Measures:
    """Each is named for its unit, so that no plot of Bencher's joins two units."""
    result = run.result
    if run.flaw:
        return {"faults": {"value": 1}}
    count: dict[str, float] = {"value": result.cycles}
    if len(set(result.iterations)) > 1:
        count |= {"lower_value": min(result.iterations), "upper_value": max(result.iterations)}
    sizes: _Measures = {f"{part}-bytes": {"value": size} for part, size in run.memory.items()}
    return {result.measure.replace(" ", "-"): count, **sizes, "faults": {"value": 0}}
