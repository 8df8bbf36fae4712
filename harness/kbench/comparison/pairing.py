"""Decides which result of one folder belongs with which of another."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache
from itertools import product, takewhile
from pathlib import PurePath

from kbench.comparison.differences import section_regions, telling_flags
from kbench.result.record import Result

_Results = Mapping[str, Result]
_Key = Callable[[Result], Hashable]
_Keys = Mapping[str, Hashable]  # by the result's name; None where it has none


def pair_names(base: _Results, new: _Results) -> dict[str, str]:
    """Names in NEW by name in BASE. Where two results fit equally, neither is paired.

    A name that a user chose says what a result is. One that a sweep chose depends on the other
    runs of that sweep, so its results are paired by what they measured.
    """
    shared = [name for name in base if name in new]
    pairs = {name: name for name in shared if not (_is_swept(base[name]) and _is_swept(new[name]))}
    if any(_is_swept(result) for side in (base, new) for result in side.values()):
        _pair_swept(base, new, pairs)
        return pairs
    for key in (_setup, _named(_configuration), _named(_platform)):
        taken = set(pairs.values())
        before = {name: key(result) for name, result in base.items() if name not in pairs}
        after = {name: key(result) for name, result in new.items() if name not in taken}
        pairs |= _alike(before, after)
    return pairs


def _pair_swept(base: _Results, new: _Results, pairs: dict[str, str]) -> None:
    """The surest signs come first. Each must single a result out among all of its side."""
    sides = base, new

    @cache
    def keys(key: _Key | None) -> list[_Keys]:
        return [{n: key(result) if key else n for n, result in side.items()} for side in sides]

    ways = (_arguments, _options, None, _placed, _configuration, _platform)  # None is the name

    def signs() -> Iterator[tuple[list[_Keys], _Key | None]]:
        depth = max(len(_path(result)) for side in sides for result in side.values())
        for parts in range(depth, 1, -1):
            ends = [{n: _path(r)[-parts:] or None for n, r in side.items()} for side in sides]
            yield from product([ends], ways)
        yield from product([[*map(_places_among_namesakes, sides)]], ways)
        yield keys(_model_name), None  # older sweeps have the model's folder only in the name
        yield from product(map(keys, (_named(_content), _model_name, _content)), ways)

    for models, way in signs():
        taken = set(pairs.values())
        if len(pairs) == min(len(base), len(new)):
            return
        before, after = (
            {name: model[name] and how[name] and (model[name], how[name]) for name in model}
            for model, how in zip(models, keys(way), strict=True)
        )
        found = _alike(before, after).items()
        pairs |= {old: now for old, now in found if old not in pairs and now not in taken}


def _alike(before: _Keys, after: _Keys) -> dict[str, str]:
    groups: defaultdict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for at, side in enumerate((before, after)):
        for name, key in side.items():
            if key is not None:
                groups[key][at].append(name)
    return {old[0]: now[0] for old, now in groups.values() if len(old) == len(now) == 1}


def _is_swept(result: Result) -> bool:
    """Older sweeps recorded no path, but only a sweep keeps its logs in `logs/`."""
    return bool(_path(result) or (result.runner and (result.log or "").startswith("logs/")))


def _path(result: Result) -> tuple[str, ...]:
    path = result.provenance and result.provenance.model_path
    return PurePath(path).parts if path else ()


def _places_among_namesakes(results: _Results) -> _Keys:
    """Each path below the folder that all models of its name share, which a checkout keeps."""
    paths = {name: path for name, result in results.items() if (path := _path(result))}
    folders = defaultdict(list)
    for path in paths.values():
        folders[path[-1]].append(path[:-1])
    shared = {
        file: sum(1 for _ in takewhile(lambda level: len({*level}) == 1, zip(*each, strict=False)))
        for file, each in folders.items()
    }
    places = {name: path[shared[path[-1]] :] for name, path in paths.items()}
    return {name: places.get(name) for name in results}


def _model_name(result: Result) -> Hashable:
    return result.model and result.model.name


def _content(result: Result) -> Hashable:
    return result.model and result.model.sha256


def _named(key: _Key) -> _Key:
    return lambda result: result.model and (result.model.name, key(result))


def _setup(result: Result) -> Hashable:
    return result.setup and result.setup.pairing_key


def _options(result: Result) -> Hashable:
    return result.setup and dataclasses.replace(result.setup, model_name="").pairing_key


def _arguments(result: Result) -> Hashable:
    """With whole paths, which tell `v1/kernels` from `v2/kernels`."""
    return result.setup and repr(result.setup.arguments())


def _platform(result: Result) -> Hashable:
    return result.target, result.runner, result.runtime, result.kernels, bool(result.ops)


def _configuration(result: Result) -> Hashable:
    """What a result says of its options if it has no set-up."""
    flags, timing = frozenset(telling_flags(result)), frozenset(result.timing.items())
    return _platform(result), result.isa, flags, timing, result.input and result.input.source


def _placed(result: Result) -> Hashable:
    return _configuration(result), frozenset(section_regions(result).items())
