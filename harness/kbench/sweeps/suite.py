"""What a sweep is asked to measure, from a suite file and from flags."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from kbench.base import storage
from kbench.base.errors import InputError
from kbench.comparison.limits import Limits
from kbench.comparison.policy import Policy, make_policy
from kbench.config.arrays import as_file
from kbench.config.options import Gates, Option, names_in, names_of, table
from kbench.config.settings import is_given

FORMAT_VERSION = 1
_MAX_NESTING = 4  # of tables in a dotted key, which is more than any option has

Values = dict[str, tuple[str, ...]]  # by option, as they were written


class SuiteFile(Struct, forbid_unknown_fields=True):
    models: list[str]
    format_version: Literal[1] = 1
    options: dict[str, Any] = {}
    exclude: list[dict[str, Any]] = []
    budget: list[dict[str, Any]] = []
    model: dict[str, dict[str, Any]] = {}
    limit: list[dict[str, Any]] = []
    accept: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Suite:
    models: Sequence[str]
    options: Values
    exclusions: Sequence[Values] = ()
    budgets: Sequence[tuple[Values, Gates]] = ()
    # Where the paths of `model` or of an option start, if not in the working folder.
    origins: Mapping[str, Path] = field(default_factory=dict)
    own_options: Mapping[str, Values] = field(default_factory=dict)  # by the model that they name
    policy: Policy = field(default_factory=Policy)


def read_suite_file(path: Path) -> SuiteFile:
    document = storage.read_toml(path, "suite file")
    return storage.convert(document, SuiteFile, FORMAT_VERSION, f"suite file {path}")


def make_suite(words: Sequence[str], flags: Mapping[str, Any]) -> Suite:
    """`words` are models, or one suite file. A flag replaces the file's values of its option."""
    if unknown := flags.keys() - set(names_in("sweep")):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {key: value for key, value in flags.items() if is_given(value)}
    if "input" in given:  # a list has the inputs to try, and each may be an array
        inputs = given["input"] if isinstance(given["input"], list | tuple) else [given["input"]]
        given["input"] = [as_file("input", each) for each in inputs]
    if not isinstance(given.get("timing", {}), Mapping):
        given["timing"] = _timing_axes(given["timing"])
    if "label" in given:
        given["label"] = table()["label"].parse(given["label"])
    options = _values(given)
    if not any(word.lower().endswith(".toml") for word in words):
        return Suite(words, options)
    if len(words) > 1:
        raise InputError("a suite file must come alone; list the models in it")
    path = Path(words[0])
    file = read_suite_file(path)
    try:
        own = _values(file.options)
        exclusions = [_values(each, "model") for each in file.exclude]
        budgets = [_budget(each) for each in file.budget]
        of_models = {model: _values(keys) for model, keys in file.model.items()}
        policy = make_policy(file.limit, file.accept, Limits())
    except InputError as error:
        raise InputError(f"suite file {path}: {error}") from error
    in_file = set(own).union(*of_models.values()) - options.keys()
    origins = dict.fromkeys(["model", *in_file], path.parent)
    own_options = {
        model: {key: texts for key, texts in values.items() if key in in_file}
        for model, values in of_models.items()
    }
    return Suite(file.models, own | options, exclusions, budgets, origins, own_options, policy)


def _timing_axes(words: str | Sequence[str]) -> dict[str, list[str]]:
    axes: dict[str, list[str]] = {}
    for word in [words] if isinstance(words, str) else words:
        key, _, values = (part.strip() for part in word.partition("="))
        if not (key and values):
            raise InputError(f"--timing {word}: give KEY=N, or KEY=N,N,... to try several")
        axes.setdefault(key, []).extend(value.strip() for value in values.split(","))
    return axes


def _budget(keys: Mapping[str, Any]) -> tuple[Values, Gates]:
    names = [name for name in names_of(Gates) if name in names_in("sweep")]
    limits = {name: table()[name].parse(keys[name]) for name in names if name in keys}
    if not limits:
        raise InputError(f"a [[budget]] has no limit; give it one of {', '.join(names)}")
    selector = {key: value for key, value in keys.items() if key not in limits}
    return _values(selector, "model"), Gates(**limits)


def row_of(key: str) -> Option:
    """Each key of an option of pairs, such as `timing.latency.alu`, is swept by itself."""
    return table()[key.partition(".")[0]]


def _values(keys: Mapping[str, Any], *others: str) -> Values:
    rows = [table()[name] for name in names_in("sweep")]
    plain = [*others, *(row.name for row in rows if row.kind.form != "pairs")]
    prefixes = tuple(f"{row.name}." for row in rows if row.kind.form == "pairs")
    found = {}
    for key, value in _flattened(keys):
        if key not in plain and not key.startswith(prefixes):
            known = ", ".join([*plain, *(f"{prefix}KEY" for prefix in prefixes)])
            raise InputError(f"there is no option `{key}`; choose from {known}")
        items = value if isinstance(value, list | tuple) else [value]
        if not items or not all(
            isinstance(item, str | int | float | os.PathLike) for item in items
        ):
            raise InputError(f"`{key}` is not a value or a list of values; give at least one")
        texts = [str(item).lower() if isinstance(item, bool) else str(item) for item in items]
        if any("\0" in text for text in texts):
            raise InputError(f"`{key}` has a NUL character; remove it")
        is_one_value = key not in others and row_of(key).kind.form == "paths"
        found[key] = (os.pathsep.join(texts),) if is_one_value else tuple(dict.fromkeys(texts))
    return found


def _flattened(keys: Mapping[str, Any], *above: str) -> Iterator[tuple[str, Any]]:
    for key, value in keys.items():
        if isinstance(value, dict) and len(above) < _MAX_NESTING:
            yield from _flattened(value, *above, key)
        else:
            yield ".".join([*above, key]), value
