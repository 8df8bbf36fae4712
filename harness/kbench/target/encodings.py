"""Tells from an instruction's word which extension it needs."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

# The bits that tell an instruction from others, by its operands.
_BINARY, _UNARY, _CONVERSION = 0xFE00707F, 0xFFF0707F, 0xFFF0007F
_OPCODE, _WIDTH, _FORMAT = 0x7F, 0x707F, 0x0600007F
_VECTOR_BINARY, _VECTOR_UNARY = 0xFC00707F, 0xFC0FF07F
_FLOAT_OPCODES = (0x43, 0x47, 0x4B, 0x4F, 0x53)

_IMPLIED = {
    "m": ("zmmul",),
    "c": ("zca", "zcf", "zcd"),
    "b": ("zba", "zbb", "zbs"),
    "d": ("f",),
    "v": ("zve64d",),
    "zfh": ("zfhmin",),
    "zve32f": ("zve32x",),
    "zve64x": ("zve32x",),
    "zve64f": ("zve64x", "zve32f"),
    "zve64d": ("zve64f", "d"),
    "zvfbfwma": ("zvfbfmin", "zfbfmin"),
}


class Encoding(NamedTuple):
    name: str  # empty for a whole family of instructions
    match: int
    mask: int
    extensions: tuple[str, ...]  # any of which has it; the usual one is first


def _named(extensions: str, mask: int, **matches: int) -> list[Encoding]:
    return [
        Encoding(name.replace("_", "."), match, mask, tuple(extensions.split()))
        for name, match in matches.items()
    ]


def _family(extensions: str, mask: int, *matches: int) -> list[Encoding]:
    return [Encoding("", match, mask, tuple(extensions.split())) for match in matches]


# The first that fits a word counts.
ENCODINGS = (
    *_family("m zmmul", 0xFE00407F, 0x02000033),
    *_family("m", 0xFE00407F, 0x02004033),
    *_named("zba", _BINARY, sh1add=0x20002033, sh2add=0x20004033, sh3add=0x20006033),
    *_named("zbb", _UNARY, clz=0x60001013, ctz=0x60101013, cpop=0x60201013),
    *_named("zbb", _BINARY, min=0x0A004033, minu=0x0A005033, max=0x0A006033, maxu=0x0A007033),
    *_named("zbb", _UNARY, sext_b=0x60401013, sext_h=0x60501013, orc_b=0x28705013),
    *_named("zbb zbkb", _UNARY, zext_h=0x08004033, rev8=0x69805013),
    *_named("zbb zbkb", _BINARY, andn=0x40007033, orn=0x40006033, xnor=0x40004033),
    *_named("zbb zbkb", _BINARY, rol=0x60001033, ror=0x60005033, rori=0x60005013),
    *_named("zbc zbkc", _BINARY, clmul=0x0A001033, clmulh=0x0A003033),
    *_named("zbc", _BINARY, clmulr=0x0A002033),
    *_named("zbs", _BINARY, bclr=0x48001033, bext=0x48005033, binv=0x68001033, bset=0x28001033),
    *_named("zbs", _BINARY, bclri=0x48001013, bexti=0x48005013, binvi=0x68001013, bseti=0x28001013),
    *_named("zicond", _BINARY, czero_eqz=0x0E005033, czero_nez=0x0E007033),
    *_named("zfbfmin", _CONVERSION, fcvt_bf16_s=0x44800053, fcvt_s_bf16=0x40600053),
    *_named("zfhmin zfbfmin", _WIDTH, flh=0x1007, fsh=0x1027),
    *_named("zfhmin zfbfmin", _UNARY, fmv_x_h=0xE4000053, fmv_h_x=0xF4000053),
    *_named("zfhmin zhinxmin zhinx", _CONVERSION, fcvt_s_h=0x40200053, fcvt_h_s=0x44000053),
    *_named("zfhmin zhinxmin zhinx", _CONVERSION, fcvt_d_h=0x42200053, fcvt_h_d=0x44100053),
    *_named("d zdinx", _CONVERSION, fcvt_s_d=0x40100053),
    *_family("f", _WIDTH, 0x2007, 0x2027),
    *_family("d", _WIDTH, 0x3007, 0x3027),
    *_family("f zfinx zdinx zhinx", _FORMAT, *_FLOAT_OPCODES),
    *_family("d zdinx", _FORMAT, *(1 << 25 | opcode for opcode in _FLOAT_OPCODES)),
    *_family("zfh zhinx", _FORMAT, *(2 << 25 | opcode for opcode in _FLOAT_OPCODES)),
    *_named("zvfbfwma", _VECTOR_BINARY, vfwmaccbf16_vv=0xEC001057, vfwmaccbf16_vf=0xEC005057),
    *_named("zvfbfmin", _VECTOR_UNARY, vfncvtbf16_f_f_w=0x480E9057, vfwcvtbf16_f_f_v=0x48069057),
    *_family("zve32f", _WIDTH, 0x1057, 0x5057),
    *_family("zve32x", _OPCODE, 0x57),
    *_family("zve32x", _WIDTH, *(w << 12 | opcode for w in (0, 5, 6) for opcode in (0x07, 0x27))),
)
# Those whose every instruction is above. Compressed ones look like Kelvin's SIMD, and the width of
# a vector's elements is not in the word that works on them.
RECOGNISED = frozenset({"b", "zmmul", *(encoding.extensions[0] for encoding in ENCODINGS)})


def with_implied(extensions: Iterable[str]) -> set[str]:
    return {each for name in extensions for each in (name, *with_implied(_IMPLIED.get(name, ())))}


def extensions_of(names: Collection[str]) -> list[str]:
    """Those that have the named instructions."""
    return sorted({each.extensions[0] for each in ENCODINGS if each.name in names})


@cache
def _with_opcode(opcode: int) -> list[Encoding]:
    return [encoding for encoding in ENCODINGS if encoding.match & _OPCODE == opcode]


def encoding_of(word: int) -> Encoding | None:
    """None for an instruction of the base ISA, and for one that is not recognised."""
    for encoding in _with_opcode(word & _OPCODE):
        if word & encoding.mask == encoding.match:
            return encoding
    return None
