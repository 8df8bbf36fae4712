"""The tables of a target file that name the user's models of custom hardware."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from kbench.base.text import printable

Opcode = Literal[0x0B, 0x2B, 0x5B, 0x7B]  # those that RISC-V leaves free
_Path = Annotated[str, Meta(pattern=r"^[^\x00\r\n]+$(?!\n)")]
_Define = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*(=[^\x00\r\n]*)?$(?!\n)")]


class Unit(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A piece of custom hardware."""

    key: ClassVar[str]  # of its table, and of its line in cyclesim's job
    functions: ClassVar[tuple[str, ...]]  # that its source must define

    source: _Path
    cycles: Annotated[int, Meta(ge=1, le=2**31 - 1)] = 1  # of each call
    more_sources: tuple[_Path, ...] = ()
    include: tuple[_Path, ...] = ()
    defines: tuple[_Define, ...] = ()

    @property
    def name(self) -> str:
        return printable(Path(self.source).name)

    @property
    def title(self) -> str:
        """Tells it from the target's other units."""
        raise NotImplementedError

    @property
    def place(self) -> tuple[int, ...]:
        """Where a program reaches it."""
        raise NotImplementedError

    def moved(self, move: Callable[[str], str | os.PathLike[str]]) -> Self:
        """`move` gives each path its new place."""
        return replace(
            self,
            source=os.fspath(move(self.source)),
            more_sources=tuple(os.fspath(move(path)) for path in self.more_sources),
            include=tuple(os.fspath(move(path)) for path in self.include),
        )


class Instruction(Unit, frozen=True, kw_only=True):
    key = "instruction"
    functions = ("uint32_t software_cfu(int funct3, int funct7, uint32_t rs1, uint32_t rs2)",)

    opcode: Opcode = 0x0B

    @property
    def title(self) -> str:
        return f"{self.name} (opcode {self.opcode:#04x})"

    @property
    def place(self) -> tuple[int, ...]:
        return (self.opcode,)


class Device(Unit, frozen=True, kw_only=True):
    key = "device"
    functions = (
        "uint32_t device_read(uint32_t offset, uint32_t bytes)",
        "void device_write(uint32_t offset, uint32_t value, uint32_t bytes)",
    )

    origin: Annotated[int, Meta(ge=0, lt=2**32, multiple_of=4)]
    size: Annotated[int, Meta(gt=0, lt=2**32)]

    @property
    def title(self) -> str:
        return f"{self.name} (at {self.origin:#010x})"

    @property
    def place(self) -> tuple[int, ...]:
        return self.origin, self.size
