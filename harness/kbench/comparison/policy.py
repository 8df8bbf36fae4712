"""What a gate asks of each of several results: its own limits, and the changes that are meant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Literal

from msgspec import Struct

from kbench.base import storage
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.comparison.limits import FIELDS, Limits
from kbench.config import kinds
from kbench.config.options import Options, RunOptions, names_of
from kbench.config.settings import shown
from kbench.result.record import Result

FORMAT_VERSION = 1
_SUITE_KEYS = ("models", "options", "model", "exclude", "budget")
_OF_RESULT = ("target", "isa", "runner", "runtime", "kernels")
_SELECTING = ("model", *names_of(Options, RunOptions))
_ACCEPTED = {
    **dict.fromkeys(("cycles", "base_cycles"), kinds.COUNT),
    **dict.fromkeys(("arena", "code", "weights"), kinds.BYTES),
    **dict.fromkeys(("missing", "unchecked"), kinds.SWITCH),
    "outputs": kinds.TEXT,
}

Selector = dict[str, tuple[str, ...]]  # a result must have one of the values of each key
Facts = Mapping[str, Sequence[str]]  # the ways to write each thing that a selector may name


@dataclass(frozen=True, kw_only=True)
class Acceptance:
    """One intended change. Its figures are ceilings, so that it cannot excuse the next one."""

    selector: Selector
    reason: str
    cycles: int | None = None
    base_cycles: int | None = None  # if given, it holds only against a baseline of that total
    arena: int | None = None
    code: int | None = None
    weights: int | None = None
    outputs: str | None = None  # their digest
    missing: bool = False
    unchecked: bool = False


@dataclass(frozen=True)
class Policy:
    limits: Limits = Limits()  # noqa: RUF009 (it is frozen)
    own_limits: Sequence[tuple[Selector, Mapping[str, Any]]] = ()
    acceptances: Sequence[Acceptance] = ()

    @property
    def is_gate(self) -> bool:
        return self.limits.is_gate or bool(self.own_limits)

    def limits_for(self, facts: Facts) -> Limits:
        limits = self.limits
        for selector, options in self.own_limits:
            if selects(selector, facts):
                limits = limits.updated(options)
        return limits

    def acceptances_for(self, facts: Facts) -> list[Acceptance]:
        return [each for each in self.acceptances if selects(each.selector, facts)]

    def require_subjects(self, results: Sequence[Result]) -> None:
        """A slip of the pen must not switch a limit off in silence."""
        for selector, _ in self.own_limits:
            if not any(selects(selector, facts_of(result)) for result in results):
                raise InputError(
                    f"the [[limit]] for {described(selector)} fits no result; correct or remove it"
                )


def described(selector: Selector) -> str:
    words = (f"{key} {' or '.join(values)}" for key, values in selector.items())
    return ", ".join(words) or "every result"


def selects(selector: Selector, facts: Facts) -> bool:
    return all(not set(values).isdisjoint(facts.get(key, ())) for key, values in selector.items())


def spellings(path: str) -> list[str]:
    """A file goes by any end of its path, with its ending or without."""
    parts = PurePath(path).parts
    ends = [str(PurePath(*parts[start:])) for start in range(len(parts))]
    return [path, *ends, *(end.removesuffix(PurePath(path).suffix) for end in ends)]


def facts_of(result: Result) -> Facts:
    facts = {key: [value] for key in _OF_RESULT if (value := getattr(result, key))}
    facts["model"] = [result.model.name] if result.model else []
    if result.provenance and result.provenance.model_path:
        facts["model"] += spellings(result.provenance.model_path)
    if setup := result.setup:
        for group in filter(None, (setup.options, setup.run)):
            for name in names_of(type(group)):
                text = shown(getattr(group, name))
                facts.setdefault(name, []).extend(spellings(text) if "/" in text else [text])
        facts |= {f"timing.{key}": [str(value)] for key, value in result.timing.items()}
    return facts


class _PolicyFile(Struct, forbid_unknown_fields=True):
    format_version: Literal[1] = 1
    limit: list[dict[str, Any]] = []
    accept: list[dict[str, Any]] = []


def read_policy(path: PathLike | None, limits: Limits) -> Policy:
    """From a file of its own, or from a suite."""
    if path is None:
        return Policy(limits)
    where = f"policy file {path}"
    document = storage.read_toml(Path(path), "policy file")
    if "models" in document:
        document = {key: value for key, value in document.items() if key not in _SUITE_KEYS}
    file = storage.convert(document, _PolicyFile, FORMAT_VERSION, where)
    try:
        policy = make_policy(file.limit, file.accept, limits)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    if not policy.is_gate:
        raise InputError(f"{where} sets no limit; add a [[limit]], or give --fail-above")
    return policy


def make_policy(
    limit_tables: Sequence[Mapping[str, Any]],
    accept_tables: Sequence[Mapping[str, Any]],
    limits: Limits,
) -> Policy:
    return Policy(limits, [*map(_limit, limit_tables)], [*map(_acceptance, accept_tables)])


def _limit(keys: Mapping[str, Any]) -> tuple[Selector, Mapping[str, Any]]:
    options = {name: keys[name] for name in FIELDS if name in keys}
    selector = _selector("a [[limit]]", keys, [*FIELDS])
    if not options:
        raise InputError(f"a [[limit]] has no limit; give it one of {', '.join(FIELDS)}")
    Limits().updated(options)  # a bad value is refused before anything runs
    return selector, options


def _acceptance(keys: Mapping[str, Any]) -> Acceptance:
    selector = _selector("an [[accept]]", keys, ["reason", *_ACCEPTED])
    reason = keys.get("reason")
    if not ("model" in selector and isinstance(reason, str) and reason.strip()):
        raise InputError("an [[accept]] goes on record; give it a `model` and a `reason`")
    figures = {key: kind.parse(key, keys[key]) for key, kind in _ACCEPTED.items() if key in keys}
    if not figures.keys() - {"base_cycles"}:
        choices = ", ".join(key for key in _ACCEPTED if key != "base_cycles")
        raise InputError(f"an [[accept]] accepts nothing; give it one of {choices}")
    return Acceptance(selector=selector, reason=reason.strip(), **figures)


def _selector(table: str, keys: Mapping[str, Any], own: Sequence[str]) -> Selector:
    given = {key: value for key, value in keys.items() if key not in own}
    if isinstance(given.get("timing"), Mapping):
        timing = kinds.PAIRS.parse("timing", given.pop("timing"))
        given |= {f"timing.{key}": value for key, value in timing.items()}
    selector = {}
    for key, value in given.items():
        if key.partition(".")[0] not in _SELECTING:
            raise InputError(
                f"{table} has no key `{key}`; choose from model, {', '.join(own)}, or an option"
            )
        items = value if isinstance(value, list) else [value]
        if not items or not all(isinstance(item, str | int | float) for item in items):
            raise InputError(f"`{key}` is not a value or a list of values; give at least one")
        selector[key] = tuple(map(shown, items))
    return selector
