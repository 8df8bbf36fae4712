"""Finds the models in C or C++ source. An array is known by its contents, whatever declares it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from kbench.base.errors import InputError

SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".ino")
IDENTIFIER = b"TFL3"  # bytes 4 to 7 of every model

_WIDTHS = (1, 2, 4, 8)  # Imagimob's exporter, for one, writes 32-bit words
_CHUNK = 2**20  # characters that are split at a time, which bounds the memory
_LOOK_BACK = 1000  # for an array's name
_ESCAPES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))

_LITERAL_OR_COMMENT = re.compile(
    rb"""//[^\n]* | /\*.*?(?:\*/|\Z)
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.[0-9a-fA-F]{0,2})'""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_CONDITIONAL = re.compile(rb"^[ \t]*+#[ \t]*+(if|el|endif)([^\n]*)", re.MULTILINE)
_LIST = re.compile(rb"(?:\{|\A)([^{}]*+)(\}|\Z)")
_NUMBER = re.compile(
    rb"\s*+(?:\([\w\s:]*+\))?\s*+([-+]?)(0x[0-9a-f]{1,16}|0b[01]{1,64}|\d{1,22})[ul]{0,3}\s*+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ModelArray:
    name: str
    width: int  # of an element, in bytes
    elements: bytes  # as written
    line: int  # of the opening brace
    is_closed: bool

    def data(self, origin: str) -> bytes:
        where = f"the array {self.name} in {origin}"
        if not self.is_closed:
            raise InputError(f"{where} has no end; the file is cut short, so copy it again")
        encode, text = cache(lambda word: _encoded(word, self.width)), self.elements.rstrip()
        text, parts, start = text.removesuffix(b","), [], 0
        while start <= len(text):
            end = text.find(b",", start + _CHUNK)
            words = text[start : len(text) if end < 0 else end].split(b",")
            if None in (values := list(map(encode, words))):
                bad = words[at := values.index(None)]
                start += sum(map(len, words[:at])) + at + len(bad) - len(bad.lstrip())
                line = self.line + text.count(b"\n", 0, start)
                shown = b" ".join(bad.split())[:30].decode(errors="replace")
                raise InputError(
                    f"{where} has {shown!r} on line {line:,}, where a number of "
                    f"{8 * self.width} bits belongs; export the model again, or give its .tflite"
                )
            parts.append(b"".join(filter(None, values)))
            start = len(text) + 1 if end < 0 else end + 1
        return b"".join(parts)


def model_arrays(source: bytes) -> list[ModelArray]:
    """Arrays that share a name, as in the branches of an #if, are told apart by a number."""
    code, found, names = _code(source), [], Counter[str]()
    line, counted = 1, 0
    for match in _LIST.finditer(code):
        start, end = match.span(1)
        if not (width := _width(code[start : min(end, start + _CHUNK)].split(b",", 8)[:8])):
            continue
        line, counted = line + code.count(b"\n", counted, start), start
        names[name := _name(code[max(0, start - _LOOK_BACK) : start])] += 1
        name += f"-{names[name]}" if names[name] > 1 else ""
        is_closed = bool(match[2]) or start == 0  # `xxd -i` writes no braces for standard input
        found.append(ModelArray(name, width, match[1], line, is_closed))
    return found


def _code(source: bytes) -> bytes:
    """The source on the same lines, with no comments, and with its literals as numbers."""
    # Only ASCII matters here, so this is all that UTF-16 or a byte order mark calls for.
    text = source.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").rstrip(b"\x1a")
    text = _LITERAL_OR_COMMENT.sub(_plain, b"\n".join(text.splitlines()))
    text = re.sub(rb"\x02(\s*+)\x01", rb"\1", text.replace(b"\\\n", b"\n"))  # adjacent strings
    return _without_dead_branches(text.replace(b"\x01", b"{").replace(b"\x02", b"}"))


def _plain(match: re.Match[bytes]) -> bytes:
    token, lines = match[0], b"\n" * match[0].count(b"\n")
    if token.startswith(b"/"):
        return b" " + lines
    values = _ESCAPE.sub(_unescaped, token[1:-1])
    if token.startswith(b"'"):
        return b"%d" % int.from_bytes(values)
    return b"\x01" + b"".join(b"%d," % value for value in values) + lines + b"\x02"


def _unescaped(match: re.Match[bytes]) -> bytes:
    hexadecimal, octal, other = match.groups()
    if other:
        return b"" if other == b"\n" else bytes([_ESCAPES.get(other[0], other[0])])
    return bytes([int(hexadecimal, 16) if hexadecimal else int(octal, 8) & 0xFF])


def _without_dead_branches(code: bytes) -> bytes:
    """`#if 0` and `#if 1` are the only conditions that one file can settle."""
    parts, start, dead = [], 0, 0
    branches: list[tuple[bool, bool]] = []  # whether each is dead, and whether the next ones are
    for match in _CONDITIONAL.finditer(code):
        part, start = code[start : match.start()], match.start()
        parts.append(b"\n" * part.count(b"\n") if dead else part)
        was_dead, is_settled = branches.pop() if match[1] != b"if" and branches else (False, False)
        dead -= was_dead
        if match[1] != b"endif":
            condition = match[2].removeprefix(b"if").strip()
            branches.append((is_settled or condition == b"0", is_settled or condition == b"1"))
            dead += branches[-1][0]
    return b"".join([*parts, code[start:]])


def _encoded(word: bytes, width: int) -> bytes | None:
    if not (match := _NUMBER.fullmatch(word)):
        return None
    is_octal = match[2].isdigit() and match[2].startswith(b"0")
    try:
        value = int(match[1] + match[2], 8 if is_octal else 0)
        return value.to_bytes(width, "little", signed=value < 0)
    except (ValueError, OverflowError):
        return None


def _width(words: list[bytes]) -> int | None:
    for width in _WIDTHS:
        head = b"".join(_encoded(word, width) or b"" for word in words[: 8 // width])
        if head[4:] == IDENTIFIER:
            return width
    return None


def _name(before: bytes) -> str:
    """The word before the square brackets, or else the last one, as with a std::array."""
    statement = re.sub(rb"(?m)^[ \t]*#(?!define).*", b"", before.rpartition(b";")[2])
    names = re.findall(rb"\b([A-Za-z_]\w*+)\s*\[(?!\[)", statement)
    names = names or re.findall(rb"\b[A-Za-z_]\w*", statement)
    return names[-1].decode() if names else "model"


def distinct_models(source: bytes, origin: str) -> Iterator[tuple[str, bytes]]:
    """Each model's name and bytes. A second copy of one is passed over."""
    seen = set()
    for array in model_arrays(source):
        if (data := array.data(origin)) not in seen:
            seen.add(data)
            yield array.name, data
