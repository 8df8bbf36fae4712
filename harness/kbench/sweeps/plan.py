"""Multiplies a suite out into its runs, and names them."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kbench.base import progress
from kbench.base.digests import digest
from kbench.base.errors import InputError
from kbench.base.text import printable, slug
from kbench.comparison.policy import selects, spellings
from kbench.config.kinds import located
from kbench.config.options import Gates
from kbench.model import c_arrays
from kbench.model.source import bundled_models, file_and_array, find_model
from kbench.sweeps.discovery import models_below
from kbench.sweeps.rows import DEFAULT_LABEL
from kbench.sweeps.suite import Suite, Values, row_of
from kbench.target.loader import load_target

MAX_RUNS = 100_000
_MAX_NAME = 160  # which leaves room for a hash and an ending within a file name's 255 bytes
# Stored baselines pair by name, so this order never changes. Other options follow, by name.
_NAME_ORDER = (
    *("target", "profile", "iterations", "repeat", "warmup", "runtime", "isa", "only", "source"),
    *("kernels", "arena", "input", "seed", "weights_in", "arena_in", "max_events", "tflm_lib"),
    *("tflm_include", "toolchain", "opt", "cflags", "runner", "timeout", "port", "load"),
    *("explain", "clock"),
)
# A name gives only the value of these, without the option.
PLAIN_OPTIONS = ("target", "runtime", "kernels", "isa", "runner")


@dataclass(frozen=True)
class Run:
    name: str
    model: str  # its label
    source: str  # a bundled name or a path
    configuration: str
    options: Mapping[str, str]
    arguments: Mapping[str, Any]
    budgets: tuple[Gates, ...]

    @property
    def model_path(self) -> str:
        is_bundled = self.source in bundled_models()
        return self.source if is_bundled else printable(os.path.normpath(self.source))


def plan(suite: Suite) -> list[Run]:
    models = _models(suite)
    names = {source: [label, *spellings(source)] for source, label in models.items()}
    axes = {source: _axes(suite, names[source]) for source in models}
    if sum(math.prod(len(values) for _, values in each) for each in axes.values()) > MAX_RUNS:
        raise InputError(f"the sweep is past the limit of {MAX_RUNS:,} runs; split it")
    _check_selectors(suite, names)
    configurations = {each: [*_configurations(dict(each), suite)] for each in {*axes.values()}}
    runs = []
    for source, model in models.items():
        for label, words, options, arguments in configurations[axes[source]]:
            facts = {key: [text] for key, text in options.items()} | {"model": names[source]}
            if not any(selects(each, facts) for each in suite.exclusions):
                name = "-".join([slug(model), *words])
                budgets = tuple(budget for each, budget in suite.budgets if selects(each, facts))
                runs.append(Run(name, model, source, label, options, arguments, budgets))
    if not runs:
        raise InputError("the exclusions leave no run; remove one")
    return _with_unique_names(runs)


def _axes(suite: Suite, names: Sequence[str]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """The values of each option for the model that goes by `names`."""
    options = dict(suite.options)
    for name, own in suite.own_options.items():
        if name in names:
            options |= own
    return tuple(sorted(options.items(), key=lambda item: _rank(item[0])))


def _configurations(
    axes: Values, suite: Suite
) -> Iterator[tuple[str, list[str], dict[str, str], dict[str, Any]]]:
    """Each one's label, the words of its name, its options as written, and its arguments."""
    for target in axes.get("target", ()):
        load_target(_arguments({"target": target}, suite.origins)["target"])
    labels = {
        key: _labels(key, values, suite.origins.get(key, Path()))
        for key, values in axes.items()
        if len(values) > 1
    }
    for values in itertools.product(*axes.values()):
        options = dict(zip(axes, values, strict=True))
        varying = {key: labels[key][options[key]] for key in labels}
        label = (
            printable(" ".join(f"{key}={text}" for key, text in varying.items())) or DEFAULT_LABEL
        )
        words = [
            slug(text if key in PLAIN_OPTIONS else f"{key}_{text}") for key, text in varying.items()
        ]
        yield label, words, options, _arguments(options, suite.origins)


def _labels(key: str, values: Sequence[str], origin: Path) -> dict[str, str]:
    """Paths are shortened, and those of a stack one by one."""
    kind = row_of(key).kind
    if not kind.contents:
        return {value: value for value in values}
    members = {value: kind.split(value, origin) for value in values}
    short = _short([member for each in members.values() for member in each])
    return {value: ",".join(short[member] for member in each) for value, each in members.items()}


def _arguments(options: Mapping[str, str], origins: Mapping[str, Path]) -> dict[str, Any]:
    """A number that is not one stops the sweep now; any other bad value fails only its runs."""
    arguments: dict[str, Any] = {}
    for key, text in options.items():
        row = row_of(key)
        if row.kind.form == "pairs":
            arguments.setdefault(row.name, {})[key.partition(".")[2]] = text
        elif row.kind.form in ("number", "switch"):
            arguments[key] = row.parse(text)
        else:
            arguments[key] = row.kind.located(text, origins[key]) if key in origins else text
    return arguments


def _rank(key: str) -> tuple[int, str]:
    """Names must not depend on the order in which options were given."""
    return (_NAME_ORDER.index(key) if key in _NAME_ORDER else len(_NAME_ORDER)), key


def _models(suite: Suite) -> dict[str, str]:
    """Each model's label, by its bundled name or its path."""
    sources: list[str] = []
    for word in suite.models:
        if word in bundled_models():
            sources.append(word)
            continue
        if not word or "\0" in word:
            raise InputError(f"a model is {word!r}; give a name, a .tflite file or a folder")
        path = Path(located(word, suite.origins.get("model", Path())))
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path's raises on a long name)
        found = models_below(path) if is_folder else [path]
        if not found:
            raise InputError(f"the folder {word} has no .tflite file or C array; check the path")
        if not os.path.lexists(path):
            find_model(path)  # it words the refusal
        sources += map(str, found)
    if not sources:
        raise InputError("the sweep has no model; give names, .tflite files or folders")
    return {source: printable(label) for source, label in _short(sources).items()}


def _short(paths: Sequence[str]) -> dict[str, str]:
    """Each path's stem, with as many of its folders as tell it from the others."""
    labels = {path: file_and_array(Path(path))[1] or Path(path).stem or path for path in paths}
    # A C array beside a .tflite of its name gives way, so that the other's label does not change.
    arrays = {path for path in paths if path.lower().endswith(c_arrays.SUFFIXES)}
    taken = {label for path, label in labels.items() if path not in arrays}
    labels |= {path: Path(path).name for path in arrays if labels[path] in taken}
    for depth in range(2, max(len(Path(path).parts) for path in paths) + 2):
        counts = Counter(labels.values())
        for path, label in labels.items():
            if counts[label] > 1:
                labels[path] = "/".join(Path(path).parts[-depth:]).removesuffix(".tflite")
    counts = Counter(labels.values())
    return {path: label if counts[label] == 1 else path for path, label in labels.items()}


def _check_selectors(suite: Suite, names: Mapping[str, Sequence[str]]) -> None:
    """A slip of the pen must not switch a budget or a limit off in silence."""
    tables = [("an [[exclude]]", each) for each in suite.exclusions]
    tables += [("a [[budget]]", each) for each, _ in suite.budgets]
    tables += [("a [[limit]]", each) for each, _ in suite.policy.own_limits]
    tables += [("a [model] table", {"model": (name,)}) for name in suite.own_options]
    known = {**suite.options, "model": tuple(label for label, *_ in names.values())}
    for own in suite.own_options.values():
        known |= {key: (*known.get(key, ()), *values) for key, values in own.items()}
    other_names = {name for each in names.values() for name in each}
    for table, selector in tables:
        for key, values in selector.items():
            if key not in known:
                raise InputError(f"{table} names `{key}`, which is not set; add it to [options]")
            allowed = other_names if key == "model" else known[key]
            for value in (value for value in values if value not in allowed):
                problem = f"{table} names {key} {value}, which is not in the sweep"
                if key in suite.origins:
                    raise InputError(f"{problem}; choose from {', '.join(known[key][:20])}")
                progress.warn(problem)  # a flag has replaced the suite's values


def _with_unique_names(runs: Sequence[Run]) -> list[Run]:
    counts = Counter(run.name.lower() for run in runs)

    def unique(run: Run) -> Run:
        if counts[run.name.lower()] == 1 and len(run.name) <= _MAX_NAME:
            return run
        mark = digest(ascii((run.model, run.configuration)).encode())[:12]
        return replace(run, name=f"{run.name[:_MAX_NAME]}-{mark}")

    return [unique(run) for run in runs]
