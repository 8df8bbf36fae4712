"""The keys of a timing model, from its timing.toml, and the values that they can take."""

import difflib
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from kbench.base import resources

_LARGEST = 100_000
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Parameter:
    default: int = 0
    choices: tuple[str, ...] = ()  # the names of the values 0, 1 and so on, if they have any

    def read(self, given: object) -> int | None:
        """None if it cannot take that value."""
        text = str(given)
        if text in self.choices:
            return self.choices.index(text)
        if not (text.isascii() and text.isdigit() and len(text) < 9):
            return None
        return int(text) if int(text) < (len(self.choices) or _LARGEST + 1) else None

    def shown(self, value: int) -> str:
        return self.choices[value] if self.choices else str(value)

    def wanted(self, key: str) -> str:
        if self.choices:
            return f"choose {key} from {', '.join(self.choices)}"
        return f"give {key}=N, a whole number up to {_LARGEST:,}"


@cache
def parameters_of(model: str) -> Mapping[str, Parameter]:
    sections = tomllib.loads((resources.SIM / f"cores/{model}/timing.toml").read_text())
    return {
        key: Parameter(choices=tuple(value)) if isinstance(value, list) else Parameter(value)
        for key, value in by_dotted_key(sections).items()
    }


def by_dotted_key(sections: Mapping[str, Mapping[str, _Value]]) -> dict[str, _Value]:
    return {f"{name}.{key}": v for name, section in sections.items() for key, v in section.items()}


def unknown_key(key: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(key, known, cutoff=0.4) or list(known)[-3:]
    return f"has no key {key!r}; the nearest are {', '.join(close)}"
