"""Decodes the files that users keep: results, manifests and targets."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import msgspec.inspect

from kbench.base.errors import InputError
from kbench.base.files import read_limited

_MAX_TOML_BYTES = 2**20
_MAX_DIGITS = 30  # far past any sum of 64-bit counts, and far short of what a float holds
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)  # far quicker than a pattern
_MAX_KEY_PARTS = 32  # tomllib needs memory by the square of their number
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_MAX_KEY_PARTS}}}")
# Strings of all four kinds, and comments, in which a dot parts no key.
_TOML_TEXT = re.compile(
    r'"""(?:\\.|[^"\\]|"(?!""))*+"{0,5}|"(?:\\.|[^"\\\n])*+"?|'
    r"'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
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
        message = str(error).replace("`$.", "`")
        raise InputError(f"{where}: {message}{_choices(kind, message)}") from error


def _choices(kind: type, message: str) -> str:
    """The values that a key allows, which msgspec's message leaves out."""
    if not message.startswith("Invalid enum value"):
        return ""
    node: Any = msgspec.inspect.type_info(kind)
    for step in re.findall(r"\w+|\[\d+\]", message.rpartition(" - at ")[2]):
        if step.startswith("["):
            node = node.item_type
        else:
            node = next(field.type for field in node.fields if field.encode_name == step)
        node = getattr(node, "types", [node])[0]  # of `X | None`, the X
    return "; choose from " + ", ".join(map(str, node.values))


def from_json(data: bytes, kind: type[_Stored], version: int, where: str) -> _Stored:
    text = decode_text(data)
    try:
        document = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{where} is not a whole JSON file ({error}); make it again") from error
    value = convert(document, kind, version, where)
    # The search spares nearly every file the slower walk.
    has_long_number = b"0" * _MAX_DIGITS in text.encode().translate(_DIGITS_TO_ZERO)
    if has_long_number and (key := _key_of_huge_number(document)):
        raise InputError(f"{where}: `{key}` is too large to be a count; make the file again")
    return value


def _key_of_huge_number(document: dict[str, Any]) -> str | None:
    pending = list(document.items())
    while pending:
        key, node = pending.pop()
        if isinstance(node, dict):
            pending += ((f"{key}.{name}", item) for name, item in node.items())
        elif isinstance(node, list):
            pending += ((f"{key}[{index}]", item) for index, item in enumerate(node))
        elif isinstance(node, int) and abs(node) >= 10**_MAX_DIGITS:
            return key
    return None


def read_toml(path: Path, what: str) -> dict[str, object]:
    text = decode_text(read_limited(path, what, _MAX_TOML_BYTES))
    if _DEEP_KEY.search(_TOML_TEXT.sub("x", text)):
        raise InputError(
            f"{what} {path} has a key of more than {_MAX_KEY_PARTS} dotted parts; shorten it"
        )
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} {path} is not valid TOML: {error}") from error


def to_json(value: object) -> str:
    return msgspec.json.format(packed_json(value), indent=2).decode() + "\n"


def packed_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # a path need not be UTF-8, but JSON must be
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        return text.encode(errors="replace")


def decode_text(data: bytes) -> str:
    """Text as editors and shells save it: UTF-8, -16 or -32, with a mark or without."""
    return data.decode(json.detect_encoding(data), errors="replace")
