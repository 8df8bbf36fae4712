"""Seeded random RISC-V programs, as a list of cases that each test one instruction.

Encodings are drawn field by field with no regard for what is legal: Spike says which are.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass

DATA_BYTES = 8192
FLOAT_BYTES = 8192  # after the data, where nothing is stored
END_OF_MEMORY = 0x8400_0000
_REGISTERS = 30  # x30 is scratch, and x31 points to the next record
_RECORDED_CSRS = ("minstret", "minstreth", "fcsr", "vcsr", "vl", "vtype", "vstart")
RECORD_FIELDS = ("x[rd]", "f[rd]", *_RECORDED_CSRS)  # and then the eight registers around v[rd]
_CSRS = (1, 2, 3, 8, 9, 10, 15, 0x340, 0x341, 0x342, 0x343, 0xB02, 0xB82, 0xC20, 0xC21, 0xC22)
_FLOAT_OPERATIONS = (*range(11), 14, 15, 23, 24, 25, 27, 28, 29, 31, 32, 33, 36, *range(39, 48))
_REPEATED = (
    *(
        "vadd.vv v8, v8, v16",
        "vwmacc.vx v8, x2, v16",
        "vnclip.wi v8, v16, 3",
        "vredsum.vs v8, v16, v8",
    ),
    *("vle8.v v8, (x1)", "vlse8.v v8, (x1), x2", "vlseg2e8.v v8, (x1)", "vsetvli x8, x2, e16, m2"),
)
_REPEATED_FLOAT = ("vfmacc.vv v8, v16, v24", "vfadd.vv v8, v8, v16")


@dataclass(frozen=True)
class Case:
    setup: tuple[str, ...]  # all that decides whether the instruction traps
    instruction: str
    rd: int = 0


def _encode(opcode, rd, funct3, rs1, rs2, funct7):
    return f".word {opcode | rd << 7 | funct3 << 12 | rs1 << 15 | rs2 << 20 | funct7 << 25:#010x}"


class Generator(random.Random):
    def __init__(self, seed: int, vlen: int, has_float_vectors: bool = False) -> None:
        super().__init__(seed)
        self.vlen = vlen
        self.has_float_vectors = has_float_vectors

    def cases(self, count: int) -> list[Case]:
        weights = {
            self._integer_case: 10,
            self._memory_case: 3,
            self._control_case: 3,
            self._csr_case: 2,
            self._float_case: 20,
            self._configuration_case: 2,
            self._vector_case: 50,
            self._vector_memory_case: 15,
            self._repeated_vector_case: 2,
            self._vector_float_case: 30 * self.has_float_vectors,
        }
        return [make() for make in self.choices(list(weights), list(weights.values()), k=count)]

    def data(self) -> bytes:
        """Runs of values of each width, so that the edges of every element type appear."""
        widths = [self.choice((8, 16, 32)) for _ in range(DATA_BYTES // 16)]
        values = ((bits, self._integer(bits)) for bits in widths for _ in range(128 // bits))
        integers = b"".join(value.to_bytes(bits // 8, "little") for bits, value in values)
        return integers + b"".join(value.to_bytes(4, "little") for value in self._floats())

    def _floats(self):
        """The second half is tame, as real data is, so that whole vectors have no special value."""
        count = FLOAT_BYTES // 8
        return [make() for make in (self._float, self._tame_float) for _ in range(count)]

    def _tame_float(self):
        fraction = self.getrandbits(23) >> (shift := self.choice((0, 0, 11, 20))) << shift
        size = self._seldom(self.randint(120, 144) << 23 | fraction, 0)
        return self.getrandbits(1) << 31 | size

    def _integer(self, bits=32):
        near_power = self.choice((1, -1)) * (1 << self.randrange(bits)) + self.randint(-1, 1)
        edge = self.choice((0, -1, 1 << bits - 1, (1 << bits - 1) - 1))
        choices = (self.getrandbits(bits), self.randrange(40), near_power, edge)
        return self.choice(choices) % (1 << bits)

    def _float(self):
        exponent = self.choice(
            (0, 1, 255, 254, 126, 127, self.randint(100, 160), self.randrange(256))
        )
        sparse = self.getrandbits(23) >> (shift := self.randrange(23)) << shift
        fraction = self.choice((0, self._integer(23), self.getrandbits(23), sparse))
        return self.getrandbits(1) << 31 | exponent << 23 | fraction

    def _registers(self, count):
        return [self.randrange(_REGISTERS) for _ in range(count)]

    def _seldom(self, usual, unusual, odds=0.05):
        return unusual if self.random() < odds else usual

    def _set(self, *registers):
        return tuple(f"li x{register}, {self._integer()}" for register in registers)

    def _integer_case(self):
        rd, rs1, rs2 = self._registers(3)
        opcode = self.choice((0x33, 0x33, 0x33, 0x13, 0x13, self.choice((0x37, 0x17))))
        funct7 = self.choice((0, 0, 1, 1, 0x20, 0x30, 0x05, self.getrandbits(7)))
        funct3 = self.getrandbits(3)
        if self.random() < 0.2:  # Zbb's unary operations
            unary = [(0x13, 1, number, 0x30) for number in range(6)]
            unary += [(0x13, 5, 7, 0x14), (0x13, 5, 24, 0x34), (0x33, 4, 0, 0x04)]
            opcode, funct3, rs2, funct7 = self.choice(unary)
        return Case(self._set(rs1, rs2), _encode(opcode, rd, funct3, rs1, rs2, funct7), rd)

    def _memory_case(self):
        rd, base = self.randrange(_REGISTERS), self.randrange(1, _REGISTERS)
        name = self.choice(("lb", "lh", "lw", "lbu", "lhu", "sb", "sh", "sw", "flw", "fsw"))
        address = self._seldom(f"la x{base}, data + {DATA_BYTES // 2}", f"li x{base}, 0x40000000")
        register = f"f{rd}" if name[0] == "f" else f"x{rd}"
        return Case((address,), f"{name} {register}, {self.randint(-2048, 2047)}(x{base})", rd)

    def _control_case(self):
        rd, rs1, rs2 = self._registers(3)
        name = self.choice(("beq", "bne", "blt", "bge", "bltu", "bgeu"))
        skipped = f".rept {self._seldom(2, 700)}; addi x{rd}, x{rd}, 1; .endr; 1:"
        patch = 0x13 | rd << 7 | self.getrandbits(12) << 20
        choices = (
            *[f"{name} x{rs1}, x{rs2}, 1f; {skipped}"] * 4,
            f"li x30, {self.randint(1, 9)}; 2: {skipped} addi x30, x30, -1; bnez x30, 2b",
            f"jal x{rd}, 1f; {skipped}",
            f"j 3f; 2: j 1f; 3: jal x{rd}, 2b; {skipped}",
            f"la x{rs1 or 1}, 1f + 9; jalr x{rd}, -8(x{rs1 or 1}); {skipped}",
            f"li x1, {patch}; sw x1, patched, x30; fence; fence.i; call x30, patched",
        )
        return Case(self._set(rs1, rs2), self.choice(choices), rd)

    def _csr_case(self):
        rd, rs1 = self._registers(2)
        rs1, number = self._seldom(rs1, 0, 0.3), self.choice(_CSRS)
        funct3 = self.choice((1, 2, 3, 5, 6, 7))
        return Case(self._set(rs1), _encode(0x73, rd, funct3, rs1, number, 0), rd)

    def _float_case(self):
        rd, rs1, rs2, rs3 = self._registers(4)
        a, b, c = self._float(), self._float(), self._float()
        b = self._seldom(b, a ^ self.getrandbits(1) << 31 ^ self.getrandbits(2), 0.2)
        setup = [f"csrwi frm, {self._seldom(self.randrange(5), self.randrange(8))}"]
        for register, value in ((rs3, c), (rs2, b), (rs1, a)):
            setup += [f"li x30, {value}", f"fmv.w.x f{register}, x30"]
        if self.random() < 0.15:  # a fused operation then gives the product's rounding error
            setup.append(f"fmul.s f{rs3}, f{rs1}, f{rs2}, rne")
        funct3 = self._seldom(self.choice((0, 1, 2, 3, 4, 7)), self.getrandbits(3))
        opcode, funct5 = 0x53, self.choice((0, 1, 2, 3, 4, 5, 11, 20, 24, 24, 26, 28, 30))
        if self.random() < 0.3:
            opcode, funct5 = self.choice((0x43, 0x47, 0x4B, 0x4F)), rs3
        else:
            funct3 = self._seldom(funct3 % {4: 3, 5: 2, 20: 3, 28: 2, 30: 1}.get(funct5, 8), funct3)
            rs2 = self._seldom(rs2 % {11: 1, 24: 2, 26: 2, 28: 1, 30: 1}.get(funct5, 32), rs2)
        funct7 = self._seldom(funct5 << 2, self.getrandbits(7))
        word = _encode(opcode, rd, funct3, rs1, rs2, funct7)
        return Case((*setup, "csrwi fflags, 0", *self._set(rs1)), word, rd)

    def _vtype(self, width=None):
        width = self.randrange(3) if width is None else width
        usual = self.getrandbits(2) << 6 | width << 3 | self.randint(width - 2, 3) % 8
        return self._seldom(usual, self.getrandbits(self.choice((6, 10))), 0.03)

    def _configure(self, width=None):
        length = self.choice((self.vlen, self.randrange(self.vlen), self.randrange(20)))
        return (f"li x30, {length}", f"li x1, {self._vtype(width)}", "vsetvl x0, x30, x1")

    def _configuration_case(self):
        rd, rs1 = (self._seldom(register, 0, 0.4) for register in self._registers(2))
        vtype = self._seldom(self._vtype(), self.getrandbits(10), 0.2)
        setup = (*self._configure(), *self._set(rs1), f"li x2, {vtype}")
        upper = self.choice((vtype, 0xC00 | vtype, 0x802, self.getrandbits(12)))
        return Case(setup, _encode(0x57, rd, 7, rs1, upper, 0), rd)

    def _group(self):
        """Mostly aligned, and often near the others, for overlaps."""
        step = self.choice((1, 2, 4, 8, 8, 8))
        return self.randrange(0, self.choice((16, _REGISTERS)), step)

    def _refill(self, *groups, start=0, size=DATA_BYTES):
        return tuple(
            f"la x30, data + {start + self.randrange(0, size - self.vlen, 4)}; "
            f"vl8re8.v v{group & 24}, (x30)"
            for group in groups
        )

    def _vector_case(self):
        vd, vs1, vs2 = self._group(), self._group(), self._group()
        form = self._seldom(self.choice((0, 0, 2, 2, 3, 4, 4, 6, 6)), self.choice((1, 5)), 0.02)
        funct6 = self.getrandbits(6)
        if form in (3, 4, 6):
            vs1 = self.randrange(_REGISTERS)
        if self.random() < 0.15:  # where a register field picks the operation
            form, funct6, vs1 = self.choice(
                [(2, 0x10, field) for field in (0, 1, 16, 17)]
                + [(2, 0x12, field) for field in range(1, 9)]
                + [(2, 0x14, field) for field in (1, 2, 3, 4, 16, 17)]
                + [(3, 0x27, field) for field in (0, 1, 2, 3, 7, 15)]
                + [(6, 0x10, vs1), *((kind, 0x17, vs1) for kind in (0, 3, 4))]
            )
            vs2 = self._seldom(vs2, 0, 0.4)
        setup = (
            *self._refill(vs1, vs2),
            *self._configure(),
            *self._set(vs1),
            f"csrwi vcsr, {self._seldom(self.randrange(4) << 1, 1)}",
            f"csrwi vstart, {self._seldom(0, 1, 0.01)}",
        )
        funct7 = funct6 << 1 | (self.random() < 0.6)
        return Case(setup, _encode(0x57, vd, form, vs1, vs2, funct7), vd)

    def _vector_float_case(self):
        vd, vs1, vs2 = self._group(), self._group(), self._group()
        form, width = self.choice((1, 5)), self._seldom(2, self.randrange(2), 0.03)
        funct6 = self._seldom(self.choice(_FLOAT_OPERATIONS), self.getrandbits(6))
        if self.random() < 0.3:  # where a register field picks the operation
            form, funct6, vs1, width = self.choice(
                [(1, 0x12, field, 2) for field in (0, 1, 2, 3, 6, 7, self.randrange(32))]
                + [(1, 0x12, field, 1) for field in (10, 11, 16, 17, 22, 23, self.randrange(32))]
                + [(1, 0x13, field, 2) for field in (0, 4, 4, 5, 5, 16, self.randrange(32))]
                + [(1, 0x10, 0, 2), (5, 0x10, vs1, 2), (5, 0x17, vs1, 2)]
            )
            vs2 = self._seldom(vs2, 0, 0.4)
        is_tame, half = self.random() < 0.4, FLOAT_BYTES // 2
        setup = (
            *self._refill(vd, vs1, vs2, start=DATA_BYTES + is_tame * half, size=half),
            *self._configure(width),
            f"li x30, {self._tame_float() if is_tame else self._float()}; fmv.w.x f{vs1}, x30",
            f"csrwi frm, {self._seldom(self.choice((0, 0, 0, 1, 2, 3, 4)), self.randrange(8))}",
            f"csrwi fflags, {self._seldom(0, 1, 0.3)}; csrwi vstart, {self._seldom(0, 1, 0.01)}",
        )
        funct7 = funct6 << 1 | (self.random() < 0.7)
        return Case(setup, _encode(0x57, vd, form, vs1, vs2, funct7), vd)

    def _repeated_vector_case(self):
        """One address in several modes, since a simulator may keep what it decoded there."""
        is_float = self.has_float_vectors and self.random() < 0.3
        tested = self.choice(_REPEATED_FLOAT if is_float else _REPEATED)
        steps = ["j 3f", f"2: {tested}", "jr x30", "3:"]
        for _ in range(4):
            vtype = (2 if is_float else self.randrange(2)) << 3 | self.randrange(3)
            start = self._seldom(0, 3, 0.3 * tested.startswith("vl"))
            steps += [
                f"li x1, {self.choice((self.vlen, self.randrange(20)))}; li x2, {vtype}",
                "vsetvl x0, x1, x2",
                f"csrwi frm, {self.randrange(3)}; csrwi vxrm, {self.randrange(4)}",
                f"la x1, data + {DATA_BYTES // 2}; li x2, {self.randint(-4, 4)}",
                f"csrwi vstart, {start}; jal x30, 2b",
            ]
        setup = self._refill(8, 16, 24, start=is_float * DATA_BYTES)
        return Case(setup, "; ".join(steps), 8)

    def _vector_memory_case(self):
        vd, rs2, base = self._group(), self._group(), self.randrange(1, _REGISTERS)
        funct3 = self._seldom(self.choice((0, 5, 6)), 7)
        addressing, is_store = self.choice((0, 0, 0, 1, 2, 2, 3)), self.getrandbits(1)
        setup = list(self._refill(0))
        address = f"la x{base}, data + {DATA_BYTES // 2 + self.randrange(64)}"
        if addressing == 0:
            rs2 = self._seldom(self.choice((0, 0, 8, 11, 16)), rs2)
            edge = f"li x{base}, {END_OF_MEMORY - 4 * self.randrange(12)}"
            address = self._seldom(address, edge, 0 if is_store else 0.3)
        elif addressing & 1:  # offsets that stay in the data
            setup += [*self._refill(rs2), f"vsetvli x30, x0, e{8 << max(funct3 - 4, 0) % 3}, m8"]
            setup += ["li x30, 1023", f"vand.vx v{rs2 & 24}, v{rs2 & 24}, x30"]
        setup += self._configure()
        if addressing == 2:
            base = base if base != rs2 else base % 2 + 1
            reach = min(12, DATA_BYTES // 2 // self.vlen - 1)
            setup.append(f"li x{rs2}, {self.randint(-reach, reach)}")
            address = f"la x{base}, data + {DATA_BYTES // 2}"
        setup += [address, f"csrwi vstart, {self._seldom(0, self.randrange(9), 0.1)}"]
        fields = self._seldom(0, self.randrange(8), 0.4)
        funct7 = fields << 4 | self._seldom(0, 8, 0.02) | addressing << 1 | (self.random() < 0.6)
        return Case(tuple(setup), _encode(0x07 | is_store << 5, vd, funct3, base, rs2, funct7), vd)


def record_words(vlen: int) -> int:
    return len(RECORD_FIELDS) + vlen // 4


def assembly(cases: Sequence[Case], data: bytes, vlen: int, left_out: Collection[int] = ()) -> str:
    """The signature is a record for each case, then every register, then the data.

    A case that traps records mcause and mtval as x[rd] and f[rd], and -1 as fcsr.
    """
    record_bytes = 4 * record_words(vlen)
    lines = [
        ".globl _start; _start: li x30, 0x6600; csrs mstatus, x30; la x30, trap; csrw mtvec, x30",
        "la x31, begin_signature; csrw minstret, x0; csrw minstreth, x0",
        *(f"li x{n}, {n}" for n in range(_REGISTERS)),
        *(f"fmv.w.x f{n}, x{n}" for n in range(32)),
    ]
    for number, case in enumerate(cases):
        instruction = "nop" if number in left_out else case.instruction
        lines += [f"case{number}:", *case.setup, f"tested{number}: {instruction}"]
        lines.append(f"sw x{case.rd}, 0(x31); fsw f{case.rd}, 4(x31); call x30, record")
        lines.append(f"vs8r.v v{case.rd & 24}, (x31); addi x31, x31, {vlen}")
    lines += [f"sw x{n}, {4 * n}(x31); fsw f{n}, {128 + 4 * n}(x31)" for n in range(32)]
    lines.append("addi x31, x31, 256")
    lines += [f"vs8r.v v{n}, (x31); addi x31, x31, {vlen}" for n in range(0, 32, 8)]
    lines += [
        "li x1, 1; sw x1, tohost, x30; 1: j 1b",
        "patched: nop; jr x30",
        "record: csrw mscratch, x30",
        *(f"csrr x30, {csr}; sw x30, {8 + 4 * n}(x31)" for n, csr in enumerate(_RECORDED_CSRS)),
        f"csrwi vstart, 0; addi x31, x31, {4 * len(RECORD_FIELDS)}; csrr x30, mscratch; jr x30",
        "trap: li x30, -1; sw x30, 16(x31); csrr x30, mcause; sw x30, 0(x31)",
        f"csrr x30, mtval; sw x30, 4(x31); addi x31, x31, {record_bytes}; csrwi vstart, 0",
        "csrr x30, mepc; jr 28(x30)",  # to the next case
        ".data; .balign 64; tohost: .quad 0; .balign 64; fromhost: .quad 0; .balign 64",
        f"begin_signature: .zero {len(cases) * record_bytes + 256 + 4 * vlen}",
        f"data: .byte {','.join(map(str, data))}",
        "end_signature: .word 0",
    ]
    return "\n".join(lines) + "\n"
