"""Images that use Kelvin's SIMD, which need a clock that waits for it and a runner that has it."""

import re
import struct
from dataclasses import replace

from kbench.builder.elf import Elf
from kbench.builder.platform import START
from kbench.runtimes.kelvin_mnemonics import HEADER, encodings, header, is_simd
from kbench.runtimes.sources import Sources, Unit, with_includes
from kbench.runtimes.user_sources import is_users
from kbench.target.spec import Target

DRAINING_START = Unit("firmware/platform/start_simd.S")


def with_mnemonics(sources: Sources, target: Target) -> Sources:
    """Gives the user's files what upstream's assembler knows, unless they define it themselves."""
    if not target.core_traits.has_kelvin_simd or not any(unit.is_users for unit in sources.units):
        return sources
    own = b"\n".join(text for name, text in sources.files.items() if is_users(name))
    defined = {name.decode() for name in re.findall(rb"\.macro\s+([\w.]+)", own)}
    if any(name in defined for name, _, _ in encodings()):
        return sources
    flags = ("-include", HEADER.removeprefix("firmware/"))
    return replace(
        sources,
        files={**sources.files, HEADER: header()},
        units=tuple(replace(u, flags=u.flags + flags) if u.is_users else u for u in sources.units),
    )


def contains_simd(elf: Elf, target: Target) -> bool:
    """By the linked words, so that a library's or a raw `.word` counts and a comment does not."""
    is_compressed = not {"c", "zca"}.isdisjoint(target.extensions)  # which take SIMD's encodings
    if not target.core_traits.has_kelvin_simd or is_compressed:
        return False
    words = {
        word
        for code in elf.code()
        for (word,) in struct.iter_unpack("<I", code[: len(code) - len(code) % 4])
    }
    return any(map(is_simd, words - {0}))  # 0 is a vadd, but it is also what pads code


def draining(sources: Sources) -> Sources:
    """The same sources, with a clock that is read only once SIMD work has ended."""
    return replace(
        sources,
        files={**sources.files, **with_includes(DRAINING_START.source, sources.files)},
        units=tuple(DRAINING_START if unit == START else unit for unit in sources.units),
        uses_simd=True,
    )
