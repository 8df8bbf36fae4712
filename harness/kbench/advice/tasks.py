"""Reads `MODEL[@RATE]`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.units import parse_rate
from kbench.model.source import bundled_models, find_model


@dataclass(frozen=True)
class Task:
    label: str  # which no other has
    source: str  # a bundled name or a path
    rate: Fraction | None  # inferences a second


def read_tasks(words: Sequence[PathLike]) -> list[Task]:
    if not words:
        raise InputError("there is no model to advise on; give one, as in kws@10Hz")
    found = [_split(word) for word in words]
    names = [find_model(source).name for source, _ in found]
    return [
        Task(name if names.count(name) == 1 else f"{name} ({number})", source, rate)
        for number, (name, (source, rate)) in enumerate(zip(names, found, strict=True), 1)
    ]


def _split(word: PathLike) -> tuple[str, Fraction | None]:
    """A file whose own name has an @ wins."""
    text = os.fspath(word)
    if not isinstance(word, str) and text in bundled_models():
        return f"./{text}", None
    source, _, rate = text.rpartition("@")
    is_in_path = "/" in rate and not (source in bundled_models() or os.path.isfile(source))  # noqa: PTH113
    if not source or is_in_path or os.path.lexists(text):
        return _as_argument(text), None
    return _as_argument(source), parse_rate(text, rate)


def _as_argument(source: str) -> str:
    return f"./{source}" if source.startswith("-") else source
