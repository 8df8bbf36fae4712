"""Writes Starlark in buildifier's layout, in which users' text stays text."""

import re
from collections.abc import Mapping, Sequence

_INDENT = "    "


class Code(str):
    """An expression of our own, which is written as it is."""


def literal(value: object, indent: str = "") -> str:
    inner = indent + _INDENT
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return '"' + re.sub(r'["\\\x00-\x1f\x7f]', _escape, value) + '"'
    if isinstance(value, Mapping):
        items = [f"{literal(key)}: {literal(value[key], inner)}" for key in value]
        return _block("{", items, "}", indent)
    if isinstance(value, Sequence):
        items = [literal(item, inner) for item in value]
        return f"[{items[0]}]" if len(items) == 1 else _block("[", items, "]", indent)
    return repr(value)


def call(function: str, /, **arguments: object) -> str:
    """Arguments that are None are left out."""
    order = sorted(arguments, key=lambda key: (key != "name", key != "hdrs", key))
    given = [key for key in order if arguments[key] is not None]
    items = [f"{key} = {literal(arguments[key], _INDENT)}" for key in given]
    if len(items) == 1:
        return f"{function}({items[0]})"
    return _block(f"{function}(", items, ")", "")


def file(*statements: str) -> bytes:
    return ("\n\n".join(statements) + "\n").encode(errors="surrogateescape")


def _escape(match: re.Match[str]) -> str:
    return "\\" + (match[0] if match[0] in '"\\' else f"{ord(match[0]):03o}")


def _block(opening: str, items: list[str], closing: str, indent: str) -> str:
    lines = "".join(f"\n{indent}{_INDENT}{item}," for item in items)
    return f"{opening}{lines}\n{indent}{closing}" if items else opening + closing
