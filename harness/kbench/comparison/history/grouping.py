"""Decides which results belong in one line, and names it.

What was asked for, such as a target or an option, starts another line. What people edit from one
commit to the next, such as the model, a kernel or the compiler's version, does not.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

from kbench.base.digests import digest_of_values
from kbench.base.text import plural, printable
from kbench.comparison.differences import section_regions, telling_flags
from kbench.comparison.history.record import Run
from kbench.config.options import chosen, table
from kbench.result.record import Result

# The result names these itself.
_TOLD = ("target", "runner", "runtime", "profile")
_CHANGE_NO_COUNT = ("port", "load", "clock", "tolerance", "explain", "max_events", "checksums_only")
_DIGEST_DIGITS = 6


def by_line(runs: Sequence[Run]) -> dict[tuple[str, str], list[Run]]:
    """By the line's name and measure. Each list keeps the order of `runs`."""
    names = {run.label: _name(run.result) for run in runs}
    if not all(run.result.setup for run in runs):
        names |= _adopted(runs, names)
    lines = defaultdict(list)
    for run in runs:
        lines[names[run.label], run.result.measure].append(run)
    found = defaultdict(list)
    for (name, measure), members in lines.items():
        has_namesakes = _has_namesakes(members)
        for run in members:
            file = f" [{PurePath(run.label).stem}]" if has_namesakes else ""
            found[name + file, measure].append(run)
    return dict(sorted(found.items()))


def _name(result: Result) -> str:
    """It depends on no other result, and on no path, so it is the same in every checkout."""
    subject = result.name or f"log of {plural(len(result.ops), 'operator')}"
    words = [result.runner, result.runtime, "profiled" if result.ops else "not profiled"]
    words += _options(result) if result.setup else _evident_options(result)
    if program := result.program:
        words += [program.start and f"from={program.start}"]
        words += [program.until and f"until={program.until}"]
    if result.timer_hz:
        words.append(f"timer={result.timer_hz}Hz")
    target = f" on {result.target}" if result.target else ""
    return printable(f"{subject}{target} ({', '.join(filter(None, words))})")


def _chosen(result: Result) -> dict[str, Any]:
    setup = result.setup
    options = chosen(setup.options, *filter(None, [setup.run])) if setup else {}
    if options.get("profile"):  # `repeat` then says the same
        options.pop("iterations", None)
    if options.get("repeat") == 1:
        del options["repeat"]
    return {name: options[name] for name in sorted(options.keys() - {*_TOLD, *_CHANGE_NO_COUNT})}


def _options(result: Result) -> Iterator[str]:
    for name, value in _chosen(result).items():
        row = table()[name]
        if isinstance(value, dict):
            value = [f"{key}:{item}" for key, item in sorted(value.items())]
        items = map(str, value if isinstance(value, list | tuple) else [value])
        if row.kind.contents or row.kind.form == "paths" or name == "toolchain":
            items = map(_file_name, items)
        yield f"{row.flag}={'+'.join(items)}"


def _file_name(path: str) -> str:
    return PurePath(path).name or path


def _evident_options(result: Result) -> Iterator[str]:
    """Of a result with no `setup`: a log's, a program's, or one from the first release."""
    flags = telling_flags(result)
    if result.has_fast_path:
        yield f"kernels={_file_name(result.kernels or '')}"
    yield from [flag for flag in flags if flag.startswith("-O")][-1:]
    if result.input:
        yield f"input={_file_name(result.input.source)}"
    if flags or result.timing or not result.name:
        yield f"set-up {digest_of_values([_evidence(result)])[:_DIGEST_DIGITS]}"


def _evidence(result: Result) -> str:
    regions = section_regions(result)
    facts = (
        (result.name or [op.op for op in result.ops], bool(result.ops)),
        (result.target, result.isa, result.runner, result.runtime, result.kernels),
        (sorted(telling_flags(result)), sorted(result.timing.items())),
        (result.input and result.input.source, regions.get(".weights"), regions.get(".arena")),
    )
    return repr(facts)


def _adopted(runs: Sequence[Run], names: dict[str, str]) -> dict[str, str]:
    """A result with no `setup` joins the line that agrees in all it records, if only one does."""
    lines = defaultdict(set)
    for run in runs:
        if run.result.setup:
            lines[_evidence(run.result)].add(names[run.label])
    fitting = {run.label: lines[_evidence(run.result)] for run in runs if not run.result.setup}
    return {label: min(found) for label, found in fitting.items() if len(found) == 1}


def _has_namesakes(runs: Sequence[Run]) -> bool:
    """Whether `a/net.tflite` and `b/net.tflite`, say, were measured side by side.

    Then only the names of the results' files tell them apart, from one folder to the next.
    """
    files = Counter(PurePath(run.label).name for run in runs)
    commits = {run.revision.commit for run in runs}
    is_one_commit = len(commits) == 1 and all(run.clean_commit for run in runs)
    variants: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
    for run in runs:
        path, result = PurePath(run.label), run.result
        is_swept = result.provenance and result.provenance.model_path
        if is_swept or is_one_commit or files[path.name] > 1:
            subject = result.model or result.program
            variant = (subject.sha256, repr(_chosen(result))) if subject else path.name
            sweep = result.provenance.date if result.provenance and is_swept else None
            variants[path.parent, run.revision.commit, sweep].add(variant)
    return any(len(found) > 1 for found in variants.values())
