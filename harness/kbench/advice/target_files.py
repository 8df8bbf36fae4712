"""Writes a copy of a target with other sizes of memory."""

import json
from collections.abc import Mapping

import msgspec

from kbench.advice.trials import Bench
from kbench.target.spec import Target


def save_resized(target: Target, sizes: Mapping[str, int], words: str, bench: Bench) -> str:
    document = msgspec.to_builtins(target)
    regions = [
        region | {"size": sizes.get(region["name"], region["size"])}
        for region in document.pop("memory")
    ]
    tables = ["\n".join(_pairs(table)) for table in (document, *regions)]
    text = "\n\n[[memory]]\n".join(tables) + "\n"
    return bench.save(f"{target.name}-{words}", ".toml", text.encode(errors="replace"))


def _pairs(table: Mapping[str, object]) -> list[str]:
    return [
        f"{key if key.isascii() and key.isidentifier() else _value(key)} = {_value(value)}"
        for key, value in table.items()
        if value is not None
    ]


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(_pairs(value))}}}"
    return json.dumps(value, ensure_ascii=False)  # TOML reads these as JSON writes them
