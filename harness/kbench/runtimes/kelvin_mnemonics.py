"""Assembler macros and disassembly for Kelvin's instructions, which no released assembler knows.

They are made from the simulator's table, and have upstream's own mnemonics: `vld.b.p.x v0, a0`.
"""

import itertools
import re
from collections.abc import Iterator
from functools import cache

from kbench.base import resources

HEADER = "firmware/kelvin/mnemonics.h"

_ROW = re.compile(
    r'^KELVIN_SIMD\(\w+, "(\w+)", (\d), (\d+), "(.*)", "(.*)", "(.*)"\)', re.MULTILINE
)
_ADDS_TO_FUNC2 = {
    "": 0,
    "u": 1,
    "r": 2,
    "ur": 3,
    "rn": 3,
    "1": 0,
    "2": 1,
    "3": 2,
    "4": 3,
    "l": 1,
    "s": 2,
    "p": 4,
    "lp": 5,
    "sp": 6,
    "tp": 7,
}
_STRIPMINED = 1 << 5
# An operand is its register file, and the bit at which its field begins.
_VD, _VS1, _VS2, _VS3 = (("v", bit) for bit in (6, 14, 20, 26))
_XD, _XS1, _XS2 = (("x", bit) for bit in (7, 15, 20))
_FIELD_MASKS = {"v": 63, "x": 31}
Operands = tuple[tuple[str, int], ...]
# Each form's spelling, low two bits and operands.
_FORMS: dict[str, tuple[str, int, Operands]] = {
    "vv": ("vv", 0, (_VD, _VS1, _VS2)),
    "vx": ("vx", 2, (_VD, _VS1, _XS2)),
    "v": ("v", 2, (_VD, _VS1)),
    "x": ("x", 3, (_VD, _XS1)),
    "xx": ("xx", 3, (_VD, _XS1, _XS2)),
    "dup": ("x", 3, (_VD, _XS2)),
    "get": ("", 3, (_VD,)),
    "vxv": ("vxv", 1, (_VD, _VS1, _XS2, _VS3)),
}
_SCALAR_NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{n}" for n in range(8)),
    *(f"s{n}" for n in range(2, 12)),
    *(f"t{n}" for n in range(3, 7)),
)
_OTHER_NAMES = {"vslidevn": "vsliden", "vslidevp": "vslidep"}  # of the forms without .m

Encoding = tuple[str, int, Operands]


def _name(*parts: str) -> str:
    return ".".join(part for part in parts if part not in ("", "-"))


def _simd() -> Iterator[Encoding]:
    table = (resources.SIM / "cores/kelvin/instructions.def").read_text()
    for name, func1, func2, variants, sizes, forms in _ROW.findall(table):
        has_plain = name != "vstq" and not variants.startswith("1")
        choices = ["", *variants.split()] if has_plain else variants.split()
        for variant, size, written in itertools.product(choices, sizes, forms.split()):
            form = written.removesuffix("!").removesuffix(".m")
            if (form == "x" and variant not in ("", "p")) or (form == "xx" and not variant):
                continue
            spelling, low_bits, operands = _FORMS[form]
            word = int(func1) << 2 | low_bits
            if form == "vxv":
                word |= int(func2) << 25 | 2 << 12
            else:
                word |= (int(func2) + _ADDS_TO_FUNC2[variant]) << 26 | max(
                    "bhw".find(size), 0
                ) << 12
            if not written.endswith(".m"):
                for each in filter(None, [name, _OTHER_NAMES.get(name)]):
                    yield _name(each, size, variant, spelling), word, operands
            if not written.endswith("!"):
                yield _name(name, size, variant, spelling, "m"), word | _STRIPMINED, operands


def _scalar() -> Iterator[Encoding]:
    for (size, letter), (mined, ending) in itertools.product(
        enumerate("bhw"), enumerate(["", "m"])
    ):
        word = 0x10000077 | mined << 27 | size << 25
        yield _name("getmaxvl", letter, ending), word, (_XD,)
        yield _name("getvl", letter, "x", ending), word, (_XD, _XS1)
        yield _name("getvl", letter, "xx", ending), word, (_XD, _XS1, _XS2)
    yield "flushall", 0x26000077, ()
    yield "flushat", 0x26000077, (_XS1,)
    for kind, name in enumerate(("flog", "slog", "clog", "klog")):
        yield name, 0x78000077 | kind << 12, (_XS1,)
    for kind, name in enumerate(("eexit", "eyield", "ectxsw", "mpause"), 1):
        yield name, kind << 25 | 0x73, ()


def encodings() -> list[Encoding]:
    """Each mnemonic, its word without operands, and its operands."""
    return [*_simd(), *_scalar()]


@cache
def _operations() -> frozenset[int]:
    return frozenset(_operation(word) for _, word, _ in _simd())


def _operation(word: int) -> int:
    """A SIMD word without its operands and its size."""
    return word & (0x0200001F if word & 3 == 1 else 0xFC00001F)


def is_simd(word: int) -> bool:
    """Whether it is one of the SIMD operations, `getvl` or `getmaxvl`."""
    return word & 0xF000707F == 0x10000077 or _operation(word) in _operations()


@cache
def _decodings() -> dict[int, dict[int, Encoding]]:
    """By the bits that are not operands, and then by their value. Fewer operands come first."""
    tables: dict[int, dict[int, Encoding]] = {}
    for encoding in sorted(encodings(), key=lambda encoding: len(encoding[2])):
        _, word, operands = encoding
        mask = ~sum(_FIELD_MASKS[file] << bit for file, bit in operands)
        tables.setdefault(mask, {}).setdefault(word, encoding)
    return tables


def disassembled(word: int) -> str | None:
    """As the macros spell it, if it is one of Kelvin's own instructions."""
    for mask, table in _decodings().items():
        if found := table.get(word & mask):
            name, _, operands = found
            fields = ((file, word >> bit & _FIELD_MASKS[file]) for file, bit in operands)
            registers = (f"v{n}" if file == "v" else _SCALAR_NAMES[n] for file, n in fields)
            return f"{name} {', '.join(registers)}".rstrip()
    return None


def _assembly() -> Iterator[str]:
    yield from (f".set .Lkelvin_v_v{number}, {number}" for number in range(64))
    for number, name in enumerate(_SCALAR_NAMES):
        yield f".set .Lkelvin_x_{name}, {number}; .set .Lkelvin_x_x{number}, {number}"
    yield ".set .Lkelvin_x_fp, 8"
    for name, word, operands in encodings():
        parameters = ", ".join(f"p{n}:req" for n in range(len(operands)))
        fields = "".join(
            f" | (.Lkelvin_{file}_\\p{n} << {bit})" for n, (file, bit) in enumerate(operands)
        )
        yield from (f".macro {name} {parameters}", f".word {word:#010x}{fields}", ".endm")


@cache
def header() -> bytes:
    """For C, C++ and preprocessed assembly alike."""
    # Link-time optimisation joins the assembly of several files, each with these macros.
    lines = [".ifndef .Lkelvin_v_v0", *_assembly(), ".endif"]
    quoted = ('    "' + line.replace("\\", "\\\\") + '\\n"' for line in lines)
    parts = (
        "// Kelvin's instructions as assembler macros. Made by kbench.",
        *("#ifndef KBENCH_KELVIN_MNEMONICS_H_", "#define KBENCH_KELVIN_MNEMONICS_H_"),
        *("#ifdef __ASSEMBLER__", *lines, "#else", "__asm__(", *quoted, ");", "#endif", "#endif"),
    )
    return "\n".join([*parts, ""]).encode()
