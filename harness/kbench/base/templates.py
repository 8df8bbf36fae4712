"""The Jinja environment, with the filters that keep users' text from becoming code."""

import re
import shlex
import string
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from kbench.base import resources
from kbench.base.errors import InputError

if TYPE_CHECKING:
    import jinja2


def _comment(text: str) -> str:
    """Text that cannot end, continue or open a comment of any kind."""
    safe = re.sub(r"[^A-Za-z0-9 _.,:;/()+=-]", "_", text)
    return safe if len(safe) <= 60 else f"{safe[:57]}..."


def _c_string(text: str) -> str:
    plain = set(string.ascii_letters + string.digits + " _-.")
    return '"' + "".join(chr(b) if chr(b) in plain else f"\\{b:03o}" for b in text.encode()) + '"'


def _describe(tensor: Any) -> str:
    return f"{_comment(tensor.name)}: {tensor.dtype} {list(tensor.shape)}"


def _shell(words: Iterable[object]) -> str:
    """A command line as ninja wants it."""
    line = shlex.join(map(str, words))
    if "\n" in line or "\r" in line:  # ninja has no way to write one
        raise InputError(f"a flag or a path has a line break; remove it from {line}")
    return line.replace("$", "$$")


def _ninja_path(path: str) -> str:
    return re.sub(r"[$ :]", r"$\g<0>", path)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # which a run of an unchanged build may never need

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        c_string=_c_string,
        comment=_comment,
        describe=_describe,
        hex=hex,
        magnitude=lambda tensor: "Magnitude" if tensor.dtype == "float32" else "nullptr",
        ninja_path=_ninja_path,
        shell=_shell,
    )
    return environment


def fill(template: str, /, **values: object) -> bytes:
    text = _environment().get_template(f"{template}.j2").render(**values)
    return text.encode(errors="surrogateescape")  # paths need not be UTF-8
