"""Refuses an image in which a library has put instructions that the core lacks."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kbench.base.errors import InputError
from kbench.builder.elf import Elf
from kbench.builder.symbol_names import readable
from kbench.target.encodings import Encoding, encoding_of, with_implied
from kbench.target.spec import Target

_MOST_NAMED = 12
_MOST_FUNCTION_CHARACTERS = 80
_LONG_STARTS = re.escape(bytes(range(3, 256, 4)))
_WORD = re.compile(b"....", re.DOTALL)
_WORD_OR_HALF = re.compile(b"[" + _LONG_STARTS + b"]...|..", re.DOTALL)


def refuse_lacked_instructions(elf: Elf, target: Target, exempt: Collection[str] = ()) -> None:
    """`exempt` are the symbols of functions that are not to be judged."""
    extensions = with_implied(target.extensions)
    pattern = _WORD_OR_HALF if "zca" in extensions else _WORD
    held = [
        (symbol, set(pattern.findall(code))) for symbol, code in _code(elf) if symbol not in exempt
    ]
    lacked = {
        word: encoding
        for word in set().union(*(words for _, words in held))
        if (encoding := encoding_of(int.from_bytes(word, "little")))
        and extensions.isdisjoint(encoding.extensions)
        and encoding.name not in target.core_traits.extra_instructions
    }
    if not lacked:
        return
    names = _mnemonics(lacked)
    users: dict[str, dict[str, None]] = defaultdict(dict)
    for symbol, words in held:
        for word in words & lacked.keys():
            users[names[word]][symbol] = None
    uses = [_use(name, list(users[name])) for name in sorted(users)]
    if len(uses) > _MOST_NAMED:
        uses[_MOST_NAMED:] = [f"and {len(uses) - _MOST_NAMED} more"]
    needed = sorted({encoding.extensions[0] for encoding in lacked.values()})
    raise InputError(
        f"the TFLM library uses instructions that target {target.name} lacks: {', '.join(uses)}; "
        f"rebuild it with -march={target.isa} -mabi={target.abi}, or if your core has all of "
        f"{' and '.join(needed)}, add that to the target's ISA with --isa"
    )


def _code(elf: Elf) -> Iterator[tuple[str, bytes]]:
    """What follows each symbol, but for the data that assemblers mark with `$d` up to a `$x`."""
    text = elf.section_span(".text")
    code = elf.read(text.start, len(text))
    symbols = [symbol for symbol in elf.symbols() if symbol.is_place and symbol.address in text]
    symbols.sort(key=lambda symbol: (symbol.address, symbol.is_function))
    ends = [*(symbol.address for symbol in symbols[1:]), text.stop]
    name, function_end, is_data = "", 0, False
    for symbol, end in zip(symbols, ends, strict=False):
        if symbol.name.startswith("$"):
            is_data = symbol.name.startswith("$d")
        elif symbol.is_function:
            name, function_end, is_data = symbol.name, symbol.address + symbol.size, False
        elif symbol.name and symbol.address >= function_end:
            name = symbol.name
        if not is_data:
            yield name, code[symbol.address - text.start : end - text.start]


def _mnemonics(encodings: dict[bytes, Encoding]) -> dict[bytes, str]:
    import capstone  # a build that goes well names no instruction

    modes = capstone.CS_MODE_RISCV32 | capstone.CS_MODE_RISCV_FD | capstone.CS_MODE_RISCV_V
    disassembler = capstone.Cs(capstone.CS_ARCH_RISCV, modes)
    return {
        word: encoding.name
        or next((each[2] for each in disassembler.disasm_lite(word, 0)), f"0x{word[::-1].hex()}")
        for word, encoding in encodings.items()
    }


def _use(mnemonic: str, symbols: Sequence[str]) -> str:
    function = readable(symbols[0])
    if len(function) > _MOST_FUNCTION_CHARACTERS:
        function = function.partition("<")[0]
    return f"{mnemonic} in {function}" + (f" (and {len(symbols) - 1} more)" if symbols[1:] else "")
