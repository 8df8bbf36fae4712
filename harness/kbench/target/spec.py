"""The schema of a target file. docs/targets.md describes each key."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT_VERSION = 1
HEADER_BYTES = 64
UART_BYTES = 0x100
PLACEHOLDERS = ("elf", "bin", "entry", "isa", "folder")
PLACEHOLDER = re.compile(r"\{(\w+)\}")

Address = Annotated[int, Meta(ge=0, lt=2**32)]
Content = Literal["code", "data", "weights", "arena"]
Preset = Literal["kelvin_sim", "core_sim"]
Text = Annotated[str, Meta(pattern=r"^[^\x00]+$")]


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Region(_Table, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]*$(?!\n)")]
    origin: Annotated[int, Meta(ge=0, lt=2**32, multiple_of=16)]
    size: Annotated[int, Meta(gt=0, le=2**32)]
    holds: tuple[Content, ...] = ("code", "data", "weights", "arena")

    @property
    def end(self) -> int:
        return self.origin + self.size


class Console(_Table, frozen=True, kw_only=True):
    kind: Literal["ns16550", "kelvin", "buffer"]
    address: Address | None = None  # of a UART
    size: Annotated[int, Meta(ge=256, lt=2**30)] | None = None  # of a buffer


class Command(_Table, frozen=True, kw_only=True):
    """An outside simulator."""

    preset: Preset | None = None
    arguments: tuple[Text, ...] = ()
    measure: Literal["instructions", "modelled cycles", "cycles"] | None = None
    failure_lines: tuple[Text, ...] = ()
    success_line: Text | None = None
    note: Text | None = None


class Target(_Table, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    name: str
    description: str = ""
    isa: Annotated[str, Meta(pattern=r"^rv32[ig][a-z]*(_[a-z][a-z0-9]*)*$(?!\n)")]
    abi: Literal["ilp32", "ilp32f", "ilp32d"] = "ilp32"
    vlen: Literal[64, 128, 256, 512, 1024] = 128
    runner: Literal["spike", "renode", "command", Preset]
    halt: Literal["htif", "kelvin", "mpause"]
    stack_bytes: Annotated[int, Meta(ge=512, le=2**30, multiple_of=16)] = 16384
    console: Console
    memory: Annotated[tuple[Region, ...], Meta(min_length=1)]  # fastest first
    command: Command | None = None

    @property
    def code_region(self) -> Region:
        return next(region for region in self.memory if "code" in region.holds)

    @property
    def header_address(self) -> int | None:
        """Where Kelvin's hosts look for the output header. Other hosts look up `_ret`."""
        return self.code_region.end - HEADER_BYTES if self.halt == "kelvin" else None

    @property
    def extensions(self) -> tuple[str, ...]:
        """`m`, `zicsr` and so on: all that the ISA string adds to RV32I."""
        letters, *named = self.isa.removeprefix("rv32").split("_")
        if "g" in letters:
            letters, named = letters.replace("g", "mafd"), [*named, "zicsr", "zifencei"]
        return tuple(dict.fromkeys([*letters.removeprefix("i"), *named]))
