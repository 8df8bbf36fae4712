"""Writes a target as a file that stands alone."""

import json
from collections.abc import Mapping

import msgspec

from kbench.target.spec import Target


def target_file(target: Target) -> bytes:
    document = msgspec.to_builtins(target)
    regions = document.pop("memory")
    tables = ["\n".join(_pairs(table)) for table in (document, *regions)]
    return ("\n\n[[memory]]\n".join(tables) + "\n").encode(errors="replace")


def _pairs(table: Mapping[str, object]) -> list[str]:
    return [
        f"{key if key.isascii() and key.isidentifier() else _value(key)} = {_value(value)}"
        for key, value in table.items()
        if value is not None
    ]


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(_pairs(value))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False)  # TOML reads these as JSON writes them
