"""Moves sources into a tree that needs no include path, so that two exports cannot mix headers."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from kbench.runtimes.sources import Unit

_FIRMWARE = "firmware/"
_INCLUDE = re.compile(rb'^([ \t]*#[ \t]*include[ \t]*)["<]([\w./-]+)[">]', re.MULTILINE)
_LANGUAGE_FLAGS = ("-xc", "-std=gnu11")  # a file's suffix tells as much
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def moved(
    root: str,
    files: Mapping[str, bytes],
    units: Iterable[Unit],
    preludes: Callable[[Unit], Sequence[str]] = lambda _: (),
) -> tuple[dict[str, bytes], list[Unit]]:
    """Paths are those of a build folder. Each unit begins with its macros and `preludes`."""
    texts = {path: text.removeprefix(_BYTE_ORDER_MARK) for path, text in files.items()}
    kept = []
    for unit in units:
        lines, flags = _as_lines(unit.flags)
        flags = tuple(f"-I{root}/{flag[2:]}" if flag.startswith("-I") else flag for flag in flags)
        first = [f'#include "{_relative(path, unit.source)}"' for path in preludes(unit)]
        texts[unit.source] = "".join(f"{x}\n" for x in first + lines).encode() + texts[unit.source]
        kept.append(replace(unit, source=f"{root}/{_inner(unit.source)}", flags=flags))
    return {f"{root}/{_inner(path)}": _with_relative_includes(path, texts) for path in texts}, kept


def _inner(path: str) -> str:
    return path.removeprefix(_FIRMWARE)


def _relative(path: str, includer: str) -> str:
    return posixpath.relpath(f"/{_inner(path)}", posixpath.dirname(f"/{_inner(includer)}"))


def _as_lines(flags: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """What the preprocessor can be told in the file itself, and the flags that remain."""
    macros, includes, rest, words = [], [], [], iter(flags)
    for word in words:
        if word.startswith("-D"):
            macro, has_value, value = word[2:].partition("=")
            macros.append(f"#define {macro} {value if has_value else 1}")
        elif word == "-include":
            includes.append(f'#include "{_inner(next(words))}"')
        elif word not in _LANGUAGE_FLAGS:
            rest.append(word)
    return macros + includes, tuple(rest)


def _with_relative_includes(path: str, files: Mapping[str, bytes]) -> bytes:
    def relative(match: re.Match[bytes]) -> bytes:
        header = _FIRMWARE + match[2].decode()
        return match[1] + f'"{_relative(header, path)}"'.encode() if header in files else match[0]

    return _INCLUDE.sub(relative, files[path])
