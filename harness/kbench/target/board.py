"""A target's `board`, `start_csr` and `counter` tables: what its firmware does of its own."""

import posixpath
import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

PREFIX = "kbench_board_"
FUNCTIONS = ("init", "put", "get", "counter", "halt")  # firmware/platform/board.h declares them

_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|\'\\?.\'', re.DOTALL)
_COUNTER_BASE, _UNPRIVILEGED_BASE, _EVENT_BASE = 0xB00, 0xC00, 0x320
_INSTRET = 2


class Board(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    source: str  # from the target file's folder
    include: tuple[str, ...] = ()  # folders of headers, from there too
    counter: Literal["cycles", "timer"] | None = None  # what the source's counter counts
    counter_bits: Annotated[int, Meta(ge=16, le=64)] | None = None
    timer_hz: Annotated[int, Meta(gt=0, lt=2**32)] | None = None
    text: str = ""  # of the source, which the loader reads. Each character stands for a byte
    headers: dict[str, str] = {}  # the same of each header that it reaches, by its path

    @property
    def place(self) -> str:
        return posixpath.normpath(self.source)

    @property
    def files(self) -> dict[str, bytes]:
        """The source and its headers, by their paths from the target file's folder."""
        texts = {self.place: self.text, **self.headers}
        return {place: text.encode("latin-1") for place, text in texts.items()}

    @property
    def copies(self) -> dict[str, bytes]:
        """What a copy of the target file needs beside it."""
        return {posixpath.normpath(f"{each}/.keep"): b"" for each in self.include} | self.files

    @property
    def supplies(self) -> set[str]:
        """The functions that the source names, without their prefix."""
        return set(re.findall(rf"\b{PREFIX}(\w+)\s*\(", _NOT_CODE.sub(" ", self.text)))


class StartCsr(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Bits that start-up sets in a control register, as to switch a unit on."""

    number: Annotated[int, Meta(ge=0, lt=_UNPRIVILEGED_BASE)]  # those above cannot be written
    bits: Annotated[int, Meta(gt=0, lt=2**32)]


class Counter(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    csr: str
    name: str | None = None
    event: Annotated[int, Meta(ge=0, lt=2**32)] | None = None  # for its mhpmevent
    bits: Annotated[int, Meta(ge=16, le=64)] = 64

    @property
    def title(self) -> str:
        return self.name or self.csr

    @property
    def index(self) -> int | None:
        """Its place among the core's 32 counters, if `csr` names one."""
        if re.fullmatch(r"m?instret", self.csr):
            return _INSTRET
        found = re.fullmatch(r"m?hpmcounter([3-9]|[12][0-9]|3[01])", self.csr)
        return int(found[1]) if found else None

    @property
    def number(self) -> int:
        return (_COUNTER_BASE if self.csr[0] == "m" else _UNPRIVILEGED_BASE) + (self.index or 0)

    @property
    def selector(self) -> int | None:
        """The number of its mhpmevent."""
        return None if self.index in (None, _INSTRET) else _EVENT_BASE + (self.index or 0)
