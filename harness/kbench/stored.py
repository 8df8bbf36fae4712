"""Decodes the files that users keep: results, manifests and targets."""

from typing import Any, TypeVar

import msgspec

from kbench.errors import InputError

_Stored = TypeVar("_Stored")


def convert(document: Any, kind: type[_Stored], version: int, where: str) -> _Stored:
    """Checks a decoded document against `kind`, naming the key of any mistake."""
    found = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(found, int) and found > version:
        raise InputError(
            f"{where} has format version {found}, and this kbench reads up to {version}; "
            "upgrade kbench"
        )
    try:
        return msgspec.convert(document, kind)
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{where}: {str(error).replace('`$.', '`')}") from error


def from_json(data: bytes, kind: type[_Stored], version: int, where: str) -> _Stored:
    try:
        document = msgspec.json.decode(decode_text(data))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{where} is not a whole JSON file ({error}); make it again") from error
    return convert(document, kind, version, where)


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def decode_text(data: bytes) -> str:
    """Text as editors and shells save it: UTF-8, or UTF-16 with its mark."""
    wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
