"""Reads each function's stack frame and calls from its machine code.

The code is the one record of them that every compiler leaves, in a ready-made library too. Clang's
unwinding tables stop counting once a function has a frame pointer.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

_ZERO, _RA, _SP, _FP = 0, 1, 2, 8
_OP_IMM, _AUIPC, _OP, _LUI, _JALR, _JAL, _SYSTEM = 0x13, 0x17, 0x33, 0x37, 0x67, 0x6F, 0x73
_WITHOUT_RESULT = (0x23, 0x27, 0x63)  # stores and branches
_READ_VLENB = 0xC2202  # the upper 20 bits of `csrr`

# By funct7 and funct3: what compilers work out the size of a frame with.
_ARITHMETIC: dict[tuple[int, int], Callable[[int, int], int]] = {
    (0x00, 0): operator.add,
    (0x20, 0): operator.sub,
    (0x01, 0): lambda a, b: _signed(a * b, 32),
    (0x10, 2): lambda a, b: 2 * a + b,
    (0x10, 4): lambda a, b: 4 * a + b,
    (0x10, 6): lambda a, b: 8 * a + b,
}


@dataclass
class Frame:
    size: int = 0
    is_dynamic: bool = False  # whether it grows by an amount that only a run shows
    # Addresses, or None for one that is in a register. A tail call gives up the frame first.
    calls: set[int | None] = field(default_factory=set)
    tail_calls: set[int | None] = field(default_factory=set)


def read_frame(code: bytes, address: int, vector_bytes: int) -> Frame:
    frame, depth = Frame(), 0
    known: dict[int, int] = {}  # the registers that hold constants
    for pc, word in _instructions(code, address):
        opcode, rd, rs1 = word & 0x7F, word >> 7 & 31, word >> 15 & 31
        known[_ZERO] = 0
        if opcode in (_JAL, _JALR):
            target = _target(word, pc, known)
            is_return = opcode == _JALR and rs1 == _RA and target is None
            if rd != _ZERO:
                frame.calls.add(target)
            elif not is_return and (target is None or not 0 <= target - address < len(code)):
                frame.tail_calls.add(target)
            known.clear()
        elif opcode in (_OP, _OP_IMM) and rd == _SP:
            if (growth := _growth(word, known)) is not None:
                depth = max(0, depth + growth)
                frame.size = max(frame.size, depth)
            elif _FP not in (rs1, word >> 20 & 31 if opcode == _OP else rs1):  # not an epilogue
                frame.is_dynamic = True
        elif opcode not in _WITHOUT_RESULT:
            if (value := _constant(word, pc, known, vector_bytes)) is None:
                known.pop(rd, None)
            else:
                known[rd] = value
    return frame


def _signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _gather(word: int, first: int, places: tuple[int, ...]) -> int:
    """A signed immediate whose bits lie from `first` downwards, and belong at `places`."""
    value = sum((word >> first - n & 1) << place for n, place in enumerate(places))
    return _signed(value, places[0] + 1)


def _target(word: int, pc: int, known: dict[int, int]) -> int | None:
    if word & 0x7F == _JAL:
        return (pc + _gather(word, 31, (20, *range(10, 0, -1), 11, *range(19, 11, -1)))) % 2**32
    base = known.get(word >> 15 & 31)
    return None if base is None else (base + _signed(word >> 20, 12)) % 2**32


def _growth(word: int, known: dict[int, int]) -> int | None:
    """How far an instruction that writes the stack pointer lowers it, if that is fixed."""
    if word >> 15 & 31 != _SP:
        return None
    funct3, immediate = word >> 12 & 7, _signed(word >> 20, 12)
    if word & 0x7F == _OP_IMM:
        return {0: -immediate, 7: max(0, -immediate - 16)}.get(funct3)  # addi, or andi to align
    amount = known.get(word >> 20 & 31)
    if amount is None or funct3:
        return None
    return {0x00: -amount, 0x20: amount}.get(word >> 25)


def _constant(word: int, pc: int, known: dict[int, int], vector_bytes: int) -> int | None:
    opcode, funct3 = word & 0x7F, word >> 12 & 7
    if opcode in (_LUI, _AUIPC):
        return _signed(word & ~0xFFF, 32) + (pc if opcode == _AUIPC else 0)
    if opcode == _SYSTEM:
        return vector_bytes if word >> 12 == _READ_VLENB else None
    if (a := known.get(word >> 15 & 31)) is None:
        return None
    if opcode == _OP_IMM and funct3 == 0:
        return a + _signed(word >> 20, 12)
    if opcode == _OP_IMM and (word >> 25, funct3) == (0, 1):
        return _signed(a << (word >> 20), 32)
    compute, b = _ARITHMETIC.get((word >> 25, funct3)), known.get(word >> 20 & 31)
    return compute(a, b) if opcode == _OP and compute and b is not None else None


def _instructions(code: bytes, address: int) -> Iterator[tuple[int, int]]:
    offset = 0
    while offset + 2 <= len(code):
        length = 4 if code[offset] & 3 == 3 else 2
        word = int.from_bytes(code[offset : offset + length], "little")
        if length == 4 or (word := _expanded(word)):
            yield address + offset, word
        offset += length


def _encode(opcode: int, rd: int, rs1: int = 0, upper: int = 0, funct3: int = 0) -> int:
    return (upper << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode) % 2**32


def _expanded(half: int) -> int:
    """The full form of a compressed instruction. One that bears on no frame gives 0."""
    rd, rs2, has_bit12 = half >> 7 & 31, half >> 2 & 31, half >> 12 & 1
    immediate = _signed(has_bit12 << 5 | rs2, 6)
    match half & 3, half >> 13:
        case 1, 0:
            return _encode(_OP_IMM, rd, rd, immediate)
        case 1, 2:
            return _encode(_OP_IMM, rd, _ZERO, immediate)
        case 1, 3 if rd == _SP:
            amount = _gather(has_bit12 << 5 | rs2, 5, (9, 4, 6, 8, 7, 5))
            return _encode(_OP_IMM, _SP, _SP, amount)
        case 1, 3:
            return _encode(_LUI, rd) | (immediate << 12) % 2**32
        case 1, (1 | 5) as kind:
            offset = _gather(half, 12, (11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5))
            sign = 0x801FF000 if offset < 0 else 0
            return _encode(_JAL, _RA if kind == 1 else _ZERO, upper=offset & 0x7FE) | sign
        case 2, 0:
            return _encode(_OP_IMM, rd, rd, rs2, funct3=1)
        case 2, 4 if rs2:
            return _encode(_OP, rd, rd if has_bit12 else _ZERO, rs2)
        case 2, 4 if rd:
            return _encode(_JALR, _RA if has_bit12 else _ZERO, rd)
    return 0
