"""What a sweep is asked to measure, from a suite file and from flags."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from kbench.base import storage
from kbench.base.errors import InputError
from kbench.base.units import parse_count, parse_size
from kbench.comparison.budgets import Budget
from kbench.sweeps.arguments import JOINED, OPTIONS, TIMING

FORMAT_VERSION = 1
_MAX_NESTING = 4

Values = dict[str, tuple[str, ...]]  # by option, as they were written


class SuiteFile(Struct, forbid_unknown_fields=True):
    models: list[str]
    format_version: Literal[1] = 1
    options: dict[str, Any] = {}
    exclude: list[dict[str, Any]] = []
    budget: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Suite:
    models: Sequence[str]
    options: Values
    exclusions: Sequence[Values] = ()
    budgets: Sequence[tuple[Values, Budget]] = ()
    # Where the paths of `model` or of an option start, if not in the working folder.
    origins: Mapping[str, Path] = field(default_factory=dict)


def read_suite_file(path: Path) -> SuiteFile:
    document = storage.read_toml(path, "suite file")
    return storage.convert(document, SuiteFile, FORMAT_VERSION, f"suite file {path}")


def make_suite(words: Sequence[str], flags: Mapping[str, Any]) -> Suite:
    """`words` are models, or one suite file. A flag replaces the file's values of its option."""
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    timing: dict[str, list[str]] = {}
    for word in given.pop("timing", ()):
        key, _, values = (part.strip() for part in word.partition("="))
        if not (key and values):
            raise InputError(f"--timing {word}: give KEY=N, or KEY=N,N,... to try several")
        timing.setdefault(key, []).extend(value.strip() for value in values.split(","))
    options = _values({**given, "timing": timing})
    if not any(word.lower().endswith(".toml") for word in words):
        return Suite(words, options)
    if len(words) > 1:
        raise InputError("a suite file must come alone; list the models in it")
    path = Path(words[0])
    file = read_suite_file(path)
    try:
        own = _values(file.options)
        exclusions = [_values(table, "model") for table in file.exclude]
        budgets = [_budget(table) for table in file.budget]
    except InputError as error:
        raise InputError(f"suite file {path}: {error}") from error
    origins = dict.fromkeys(["model", *own.keys() - options.keys()], path.parent)
    return Suite(file.models, own | options, exclusions, budgets, origins)


def _budget(table: Mapping[str, Any]) -> tuple[Values, Budget]:
    rest = dict(table)
    cycles, arena = rest.pop("max_cycles", None), rest.pop("max_arena", None)
    if cycles is None and arena is None:
        raise InputError("a [[budget]] has no limit; give it max_cycles or max_arena")
    return _values(rest, "model"), Budget(
        None if cycles is None else parse_count("max-cycles", cycles),
        None if arena is None else parse_size("max-arena", arena),
    )


def _values(table: Mapping[str, Any], *others: str) -> Values:
    found = {}
    for key, value in _flattened(table):
        if key not in (*OPTIONS, *others) and not key.startswith(TIMING):
            known = ", ".join([*others, *OPTIONS, f"{TIMING}KEY"])
            raise InputError(f"there is no option `{key}`; choose from {known}")
        items = value if isinstance(value, list | tuple) else [value]
        if not items or not all(isinstance(item, str | int | float) for item in items):
            raise InputError(f"`{key}` is not a value or a list of values; give at least one")
        texts = [str(item).lower() if isinstance(item, bool) else str(item) for item in items]
        if any("\0" in text for text in texts):
            raise InputError(f"`{key}` has a NUL character; remove it")
        found[key] = (os.pathsep.join(texts),) if key in JOINED else tuple(dict.fromkeys(texts))
    return found


def _flattened(table: Mapping[str, Any], *above: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and len(above) < _MAX_NESTING:
            yield from _flattened(value, *above, key)
        else:
            yield ".".join([*above, key]), value
