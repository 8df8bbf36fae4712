"""The options of one call: those that it names, over those of the project."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.text import printable
from kbench.config import project
from kbench.config.options import Gates, Handling, Options, RunOptions, names_of, table

_Group = TypeVar("_Group")
SCHEDULE = {"iterations", "repeat"}


@dataclass(frozen=True)
class Settings:
    given: Mapping[str, Any]
    inherited: Mapping[str, project.Inherited] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return name in self.given or name in self.inherited

    def with_given(self, **values: Any) -> "Settings":
        return replace(self.without_inherited(values), given={**self.given, **values})

    def without_inherited(self, names: Collection[str]) -> "Settings":
        """A project's default that is of no use to this call is passed over, not refused."""
        kept = {name: each for name, each in self.inherited.items() if name not in names}
        return replace(self, inherited=kept)

    @property
    def build(self) -> Options:
        return self._group(Options)

    @property
    def run(self) -> RunOptions:
        return self._group(RunOptions)

    @property
    def gates(self) -> Gates:
        return self._group(Gates)

    @property
    def handling(self) -> Handling:
        return self._group(Handling)

    def _group(self, group: type[_Group]) -> _Group:
        names = filter(self.has, names_of(group))
        return group(
            **{n: self.given[n] if n in self.given else self.inherited[n].value for n in names}
        )

    def timed_inferences(self) -> int:
        options = self.build
        iterations, repeat = options.iterations if self.has("iterations") else None, options.repeat
        if options.profile:
            if "iterations" in self.given and iterations != (repeat or 1):
                progress.warn(
                    "--iterations has no effect with --profile; --repeat N profiles N times"
                )
            return repeat or 1
        if repeat and "iterations" in self.given and iterations != repeat:
            raise InputError(
                "without --profile, --repeat is the same as --iterations; give only one"
            )
        return (
            repeat if repeat and ("repeat" in self.given or not iterations) else options.iterations
        )

    def announce(self) -> None:
        """A default from a file that the user has forgotten must not change a count in silence."""
        for sentence in origin_sentences(self.origins()):
            progress.notice(sentence)

    def origins(self) -> dict[str, dict[str, str]]:
        """What each file or variable set."""
        found: dict[str, dict[str, str]] = {}
        for name, each in self.inherited.items():
            found.setdefault(printable(each.origin), {})[name] = printable(shown(each.value))
        return found


def settle(arguments: Mapping[str, Any], names: Collection[str], inherits: bool = True) -> Settings:
    """`names` are the options that the verb takes. An argument that is None is not given."""
    if unknown := arguments.keys() - set(names):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    present = {name: value for name, value in arguments.items() if is_given(value)}
    given = {name: table()[name].parse(value) for name, value in present.items()}
    defaults = project.defaults() if inherits else {}
    inherited = {name: each for name, each in defaults.items() if name in names}
    settings = Settings({}, inherited).with_given(**given)
    # Without a profile, the two are one setting.
    is_one_setting = not SCHEDULE.isdisjoint(given) and not settings.build.profile
    return settings.without_inherited(SCHEDULE) if is_one_setting else settings


def is_given(value: object) -> bool:
    return bool(value) if isinstance(value, tuple | list | dict) else value is not None


def shown(value: object) -> str:
    if isinstance(value, Mapping):
        return " ".join(f"{key}={item}" for key, item in value.items())
    if isinstance(value, tuple | list):
        return " ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def origin_sentences(origins: Mapping[str, Mapping[str, str]]) -> list[str]:
    return [
        f"{origin} sets {', '.join(f'{name} = {value}' for name, value in values.items())}"
        for origin, values in origins.items()
    ]
