"""The kinds of value that an option takes. Each reads a flag's text, TOML and Python alike."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from kbench.base import resources, units
from kbench.base.errors import InputError
from kbench.config import kernel_stack
from kbench.config.arrays import as_file

REFERENCE_KERNELS = kernel_stack.REFERENCE_KERNELS
_LEVELS = ("0", "1", "2", "3", "s", "z", "g")

# What a path leads to: one file, a folder of sources, a tree of headers, or a whole installation.
Contents = Literal["file", "sources", "headers", "installation"]


@dataclass(frozen=True)
class Kind:
    parse: Callable[[str, Any], Any]  # from the option's flag, for messages, and its value
    form: Literal["text", "number", "switch", "paths", "pairs"] = "text"
    contents: Contents | None = None
    # Whether a value is a path from that folder, and not a name.
    is_path: Callable[[str, Path], bool] = lambda _text, _origin: True
    # The members of a value that has several, as seen from that folder.
    split: Callable[[str, Path], list[str]] = lambda text, _origin: [text]
    written: Callable[[Any], Any] = lambda value: value  # as `parse` takes it back

    def located(self, value: Any, origin: Path) -> Any:
        """`value`, as it was written in a file of the folder `origin`."""
        if self.contents and isinstance(value, list | tuple):
            items = (self.located(item, origin) for item in value)
            return [each for item in items for each in (item if type(item) is list else [item])]
        if isinstance(value, str) and len(members := self.split(value, origin)) > 1:
            return [member and self.located(member, origin) for member in members]
        if not (self.contents and isinstance(value, str) and self.is_path(value, origin)):
            return value
        paths = value.split(os.pathsep) if self.form == "paths" else [value]
        return os.pathsep.join(located(path, origin) for path in paths)


def located(path: str, origin: Path) -> str:
    return str(origin.absolute() / os.path.expanduser(path))  # noqa: PTH111, since Path's raises


def check_choice(flag: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"--{flag} is {value!r}; choose from {', '.join(choices)}")


def whole(low: int, high: int) -> Kind:
    def parse(flag: str, value: Any) -> int:
        text = str(value).strip()
        if not (re.fullmatch(r"\+?\d(_?\d){0,30}", text) and low <= int(text) <= high):
            raise InputError(f"--{flag} is {value}; give a whole number from {low} to {high:,}")
        return int(text)

    return Kind(parse, "number")


def size(high: int) -> Kind:
    in_range = whole(1, high).parse
    return Kind(lambda flag, value: in_range(flag, units.parse_size(flag, value)), "number")


def _text(flag: str, value: Any) -> str:
    if not isinstance(value, str | int | os.PathLike) or "\0" in str(value):
        raise InputError(f"--{flag} is {value!r}; give one piece of text")
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _switch(flag: str, value: Any) -> bool:
    if isinstance(value, str) and value not in ("true", "false"):
        raise InputError(f"`{flag}` is {value!r}; give true or false")
    return bool(value) and value != "false"


def _absolute(flag: str, value: Any) -> str | None:
    text = _text(flag, value)
    return str(Path(text).absolute()) if text else None


def _paths(flag: str, value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    paths = (path for item in items for path in _text(flag, item).split(os.pathsep) if path)
    return tuple(str(Path(path).absolute()) for path in paths)


def _pairs(flag: str, value: Any) -> dict[str, str]:
    """From a mapping, whose tables give dotted keys, or from words of the form KEY=VALUE."""
    if isinstance(value, Mapping):
        found: dict[str, str] = {}
        for key, item in value.items():
            if isinstance(item, Mapping):
                found |= {f"{key}.{inner}": text for inner, text in _pairs(flag, item).items()}
            else:
                found[str(key)] = str(item)
        return found
    words = [_text(flag, word) for word in (value if isinstance(value, list | tuple) else [value])]
    parts = [[part.strip() for part in word.partition("=")] for word in words]
    if bad := [
        word for word, (key, sign, _) in zip(words, parts, strict=True) if not (key and sign)
    ]:
        raise InputError(f"--{flag} {bad[0]}: give KEY=VALUE")
    return {key: text for key, _, text in parts}


def _registrations(flag: str, value: Any) -> dict[str, str]:
    """A function's name goes into C++ as it is, so it must be nothing else."""
    found = {}
    for operator, text in _pairs(flag, value).items():
        found[operator] = text.removeprefix("::").removesuffix("()")
        if not re.fullmatch(r"[A-Za-z_]\w*(::[A-Za-z_]\w*)*", found[operator], re.ASCII):
            raise InputError(
                f"--{flag} gives {text!r} for {operator}; give a function's name, as in "
                "CONV_2D=ns::Register_CONV_2D"
            )
    return found


def _level(flag: str, value: Any) -> str:
    level = _text(flag, value).removeprefix("-").removeprefix("O")
    check_choice(flag, level, _LEVELS)
    return level


def _compiler_flags(flag: str, value: Any) -> str:
    text = _text(flag, value)
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"--{flag} has a quote that is not closed: {text}") from error
    if broken := [word for word in words if "\n" in word or "\r" in word]:
        raise InputError(f"--{flag} has a line break inside {broken[0]!r}; remove it")
    return text


def _kernels(flag: str, value: Any) -> kernel_stack.Kernels:
    items = value if isinstance(value, list | tuple) else [value]
    texts = [_text(flag, item) for item in items]
    paths = (
        Path(t) if isinstance(i, os.PathLike) else t for i, t in zip(items, texts, strict=True)
    )
    return kernel_stack.parse(flag, list(paths))


def _regions(flag: str, value: Any) -> str:
    """Names with commas between them."""
    items = value if isinstance(value, list | tuple) else [value]
    names = [name.strip() for item in items for name in _text(flag, item).split(",")]
    if len(names) > 1 and (not all(names) or len(set(names)) < len(names)):
        raise InputError(f"--{flag} is {','.join(names)!r}; name each region once, as dtcm,extmem")
    return ",".join(names)


def _target(flag: str, value: Any) -> str:
    """A path that spells a bundled name stays a path."""
    text = _text(flag, value)
    return f"./{text}" if text != value and text in resources.bundled_targets() else text


TEXT = Kind(_text)
SWITCH = Kind(_switch, "switch")
PAIRS = Kind(_pairs, "pairs")
REGISTRATIONS = Kind(_registrations, "pairs")
COUNT = Kind(units.parse_count, "number")
BYTES = Kind(units.parse_size, "number")
SECONDS = Kind(units.parse_seconds, "number")
DURATION = Kind(units.parse_duration, written=lambda seconds: f"{seconds!r}s")
HERTZ = Kind(lambda _flag, value: units.parse_clock(value), written=lambda hz: f"{hz!r}Hz")
LEVEL = Kind(_level)
COMPILER_FLAGS = Kind(_compiler_flags)
FILE = Kind(_absolute, contents="file")
VALUES = Kind(lambda flag, value: _absolute(flag, as_file(flag, value)), contents="file")
FILES = Kind(_paths, "paths", "file")
HEADER_TREES = Kind(_paths, "paths", "headers")
KERNELS = Kind(
    _kernels, contents="sources", is_path=kernel_stack.is_folder, split=kernel_stack.split
)
REGIONS = Kind(_regions)
TARGET = Kind(
    _target, contents="file", is_path=lambda text, _: text not in resources.bundled_targets()
)
TOOLCHAIN = Kind(_text, contents="installation", is_path=lambda text, _: "/" in text)
