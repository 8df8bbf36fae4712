"""Turns machine code into text: Capstone for the standard extensions, and our table for Kelvin."""

import re
from typing import NamedTuple

from kbench.builder.elf import Elf
from kbench.runtimes import kelvin_mnemonics
from kbench.target.spec import Target

_EXTENSIONS = ("A", "C", "FD", "V", "ZBA", "ZBB", "ZBC", "ZBS")
_CUSTOM_OPCODES = (0x0B, 0x2B, 0x5B, 0x7B)  # which Capstone takes for some vendor's instructions
_HEXADECIMAL = re.compile(r"0x[0-9a-f]+")
_BRANCH = re.compile(r"b(eq|ne|lt|ge|gt|le)[uz]?")


class Code(NamedTuple):
    mnemonic: str
    operands: tuple[str, ...]
    length: int

    @property
    def text(self) -> str:
        return f"{self.mnemonic} {', '.join(self.operands)}".rstrip()

    @property
    def target(self) -> int | None:
        """Of a branch, or of a jump that is not a call."""
        is_direct = self.mnemonic == "j" or _BRANCH.fullmatch(self.mnemonic)
        return int(self.operands[-1], 0) % 2**32 if is_direct else None

    @property
    def falls_through(self) -> bool:
        return self.mnemonic not in ("j", "jr", "ret", "mret")


class Disassembler:
    def __init__(self, elf: Elf, target: Target) -> None:
        import capstone  # only --explain needs it

        modes = (getattr(capstone, f"CS_MODE_RISCV_{name}") for name in _EXTENSIONS)
        self._capstone = capstone.Cs(capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32 | sum(modes))
        self._elf = elf
        # Its SIMD takes the encodings of compressed instructions.
        self._is_kelvin = target.core_traits.has_kelvin_simd and {"c", "zca"}.isdisjoint(
            target.extensions
        )
        self._known: dict[int, Code] = {}

    def at(self, address: int) -> Code:
        if address not in self._known:
            self._known[address] = self.decode(self._elf.read(address, 4), address)
        return self._known[address]

    def decode(self, data: bytes, address: int) -> Code:
        if not data:
            return Code("(not in the ELF file)", (), 4)
        length = 4 if self._is_kelvin or data[0] & 3 == 3 else 2
        word = int.from_bytes(data[:length], "little")
        if self._is_kelvin and (own := kelvin_mnemonics.disassembled(word)):
            mnemonic, _, operands = own.partition(" ")
            return Code(mnemonic, _split(operands), length)
        for _, size, mnemonic, operands in self._capstone.disasm_lite(data[:length], address, 1):
            if size != length or word & 0x7F in _CUSTOM_OPCODES:
                break
            # Capstone writes all that is above 9 in hexadecimal, even the 32 of `e32`.
            if mnemonic not in ("j", "jal", "lui", "auipc") and not _BRANCH.fullmatch(mnemonic):
                operands = _HEXADECIMAL.sub(lambda number: str(int(number[0], 16)), operands)
            return Code(mnemonic, _split(operands), length)
        return Code(".word" if length == 4 else ".half", (f"{word:#0{2 * length + 2}x}",), length)


def _split(operands: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, operands.split(","))))
