"""What differs in how two results were made."""

from collections import Counter
from collections.abc import Iterator

from kbench.comparison.record import SetupDifference
from kbench.result.record import Result
from kbench.result.setup import HASH_DIGITS, Setup, listed

_FLAGS_SHOWN_ELSEWHERE = ("-DBENCHMARK_NAME=", "-DPROFILE=")


def setup_differences(base: Result, new: Result) -> tuple[SetupDifference, ...]:
    before, after = _settings(base), _settings(new)
    found = [
        *(SetupDifference(name, before[name], after[name]) for name in before),
        *_contents(base, new),
        _flags(base, new),
        *(
            SetupDifference(key, str(value), str(new.timing[key]))
            for key, value in base.timing.items()
            if key in new.timing
        ),
        *(
            SetupDifference(tool, version, new.tools[tool])
            for tool, version in base.tools.items()
            if tool in new.tools
        ),
    ]
    told = [item for item in found if item.base != item.new]
    if base.setup and new.setup:
        told += _further(base.setup, new.setup, {item.name for item in told})
    return tuple(told)


def _further(base: Setup, new: Setup, told: set[str]) -> Iterator[SetupDifference]:
    """Only what both sides recorded can differ."""
    after = {fact.name: fact.value for fact in new.facts()}
    for fact in base.facts():
        before, now = fact.value, after.get(fact.name, fact.value)
        if before == now or {fact.name, fact.covered_by} & told:
            continue
        if isinstance(before, frozenset) and isinstance(now, frozenset):
            yield SetupDifference(fact.name, listed(before - now), listed(now - before))
        else:
            yield SetupDifference(fact.name, str(before), str(now))


def section_regions(result: Result) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for use in result.memory:
        for name in use.sections:
            found.setdefault(name, []).append(use.name)
    return {name: ",".join(regions) for name, regions in found.items()}


def _settings(result: Result) -> dict[str, str | None]:
    regions = section_regions(result)
    return {
        "measure": result.measure,
        "target": result.target,
        "isa": result.isa,
        "runner": result.runner,
        "runtime": result.runtime,
        "kernels": result.kernels or (result.runtime and "the library's"),
        # A log with no rows may still come from a firmware that profiles.
        "profile": "on" if result.ops else "off" if result.runner else None,
        "total": _total(result),
        "compiler": result.compiler,
        "weights in": regions.get(".weights"),
        "arena in": regions.get(".arena"),
    }


def _total(result: Result) -> str:
    if result.program:
        return result.program.span
    return "whole inference" if result.iterations or result.remainder else "sum of the rows"


def _contents(base: Result, new: Result) -> Iterator[SetupDifference]:
    """Files are the same if their hashes are, whatever they are called."""
    models = [(r.model.name, r.model.sha256) if r.model else (None, None) for r in (base, new)]
    inputs = [(r.input.source, r.input.sha256) if r.input else (None, None) for r in (base, new)]
    programs = [
        (r.program.name, r.program.sha256) if r.program else (None, None) for r in (base, new)
    ]
    for name, sides in (("model", models), ("program", programs), ("input", inputs)):
        if sides[0][1] != sides[1][1]:
            texts = (sha and f"{label} ({sha[:HASH_DIGITS]})" for label, sha in sides)
            yield SetupDifference(name, *texts)
        elif sides[0][1] is None:
            yield SetupDifference(name, sides[0][0], sides[1][0])


def telling_flags(result: Result) -> list[str]:
    return [flag for flag in result.flags if not flag.startswith(_FLAGS_SHOWN_ELSEWHERE)]


def _flags(base: Result, new: Result) -> SetupDifference:
    before, after = telling_flags(base), telling_flags(new)
    if not before or not after:
        return SetupDifference("flags", " ".join(before) or None, " ".join(after) or None)
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if lost or gained:
        return SetupDifference("flags", " ".join(lost) or "(none)", " ".join(gained) or "(none)")
    if bool(base.setup) != bool(new.setup):  # those with none list the user's flags earlier
        return SetupDifference("flags", None, None)
    # Order matters: the last -O wins.
    moved = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    return SetupDifference("flags", " ".join(a for a, _ in moved), " ".join(b for _, b in moved))
