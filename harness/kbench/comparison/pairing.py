"""Decides which result of one folder belongs with which of another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping

from kbench.result.record import Result

_Key = Callable[[Result], Hashable]


def pair_names(base: Mapping[str, Result], new: Mapping[str, Result]) -> dict[str, str]:
    """Names in NEW by name in BASE: the same name, or else the only one with that set-up."""
    pairs = {name: name for name in base if name in new}
    for key in (_setup, _configuration, _platform):
        taken = set(pairs.values())
        before = _grouped({n: r for n, r in base.items() if n not in pairs}, key)
        after = _grouped({n: r for n, r in new.items() if n not in taken}, key)
        for setup, names in before.items():
            if len(names) == len(after[setup]) == 1:
                pairs[names[0]] = after[setup][0]
    return pairs


def _setup(result: Result) -> Hashable:
    """A result that has none is like no other."""
    return result.setup.pairing_key if result.setup else id(result)


def _platform(result: Result) -> Hashable:
    name = result.model and result.model.name
    return name, result.target, result.runner, result.runtime, result.kernels, bool(result.ops)


def _configuration(result: Result) -> Hashable:
    return _platform(result), result.model, result.isa, frozenset(result.flags), result.input


def _grouped(results: Mapping[str, Result], key: _Key) -> defaultdict[Hashable, list[str]]:
    groups = defaultdict(list)
    for name, result in results.items():
        if result.model:
            groups[key(result)].append(name)
    return groups
