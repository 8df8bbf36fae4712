"""The schema of a target file. docs/targets.md describes each key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT_VERSION = 1

Address = Annotated[int, Meta(ge=0, lt=2**32)]
Content = Literal["code", "data", "weights", "arena"]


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
    kind: Literal["ns16550"]
    address: Address | None = None


class Target(_Table, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    name: str
    description: str = ""
    isa: Annotated[str, Meta(pattern=r"^rv32[ig][a-z]*(_[a-z][a-z0-9]*)*$(?!\n)")]
    abi: Literal["ilp32", "ilp32f", "ilp32d"] = "ilp32"
    runner: Literal["spike"]
    halt: Literal["htif"]
    stack_bytes: Annotated[int, Meta(ge=512, le=2**30, multiple_of=16)] = 16384
    console: Console
    memory: Annotated[tuple[Region, ...], Meta(min_length=1)]  # fastest first

    @property
    def extensions(self) -> tuple[str, ...]:
        """`m`, `zicsr` and so on: all that the ISA string adds to RV32I."""
        letters, *named = self.isa.removeprefix("rv32").split("_")
        if "g" in letters:
            letters, named = letters.replace("g", "mafd"), [*named, "zicsr", "zifencei"]
        return tuple(dict.fromkeys([*letters.removeprefix("i"), *named]))
