"""The program that stays on a board: relay.c, as a relay or as the loader of a single core."""

import tempfile
from pathlib import Path

from msgspec.structs import replace

from kbench.base import cache, progress, resources
from kbench.base.digests import digest_of_values
from kbench.base.errors import BuildError
from kbench.base.files import write_atomically
from kbench.base.processes import output_of
from kbench.builder.failures import first_error, host_obstacle
from kbench.builder.linker_script import render_resident_script
from kbench.builder.platform import board_files, board_flags, board_units, uart_unit
from kbench.builder.toolchain import CXX_FLAGS, LENIENT, Toolchain, find_toolchain
from kbench.config.options import Options
from kbench.runtimes.sources import with_includes
from kbench.target.extension_bits import extension_bits
from kbench.target.log_route import log_route
from kbench.target.spec import Loader, Target

_RELAY = "firmware/board/relay.c"
_SCRIPT, _ELF = "link.ld", "resident.elf"
_LANGUAGE_FLAGS: dict[str, tuple[str, ...]] = {".c": ("-std=c99",), ".cc": CXX_FLAGS, ".S": ()}


def relay_source(target: Target) -> bytes:
    """relay.c, with the target's settings before it."""
    relay = target.relay
    settings = {
        "RANGES": ", ".join(f"{{{r.origin:#x}, {r.end - 1:#x}}}" for r in target.memory),
        "ENTRY": hex(target.code_region.origin),
        "EXTENSIONS": hex(extension_bits(target)),
        "CORE_MEMORY": hex(relay.core_memory if relay else 0),
    }
    if relay:
        settings |= {"CORE_CONTROL": hex(relay.control), "HEADER": hex(target.header_address or 0)}
    else:
        settings["UART"] = ", ".join(map(hex, log_route(target)))
    lines = "".join(f"#define KBENCH_{name} {value}\n" for name, value in settings.items())
    source = with_includes(_RELAY, {})[_RELAY]
    return f"/* From the target file. */\n{lines}\n".encode() + source


def resident_elf(target: Target, home: Loader) -> Path:
    """The program, linked to lie at `home`. No model or option affects it, so it is cached."""
    uart = uart_unit(target)
    sources = ("firmware/board/resident_start.S", "firmware/board/resident.cc", _RELAY, uart.source)
    files = {_RELAY: relay_source(target), _SCRIPT: render_resident_script(home)}
    own = [] if target.relay else board_units(target)  # a relay is on another core
    files |= board_files(target) if own else {}
    units = {source: _LANGUAGE_FLAGS[Path(source).suffix] for source in sources}
    units |= {unit.source: (*CXX_FLAGS, LENIENT, *unit.flags) for unit in own}
    for source in units:
        files |= with_includes(source, files)
    toolchain = find_toolchain(replace(target, isa=resident_isa(target), abi="ilp32"), Options())
    flags = (*toolchain.flags, *uart.flags, *(() if target.relay else ("-DKBENCH_SAME_CORE",)))
    flags += board_flags(target) if own else ()
    key = digest_of_values(toolchain.identity, flags, toolchain.link_flags, files, units)
    cached = resources.cache_folder("objects", f"{key}.elf")
    if not cache.is_sealed(cached):
        progress.step("Building the board's loader")
        with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
            for name, content in files.items():
                write_atomically(Path(scratch, name), content)
            write_atomically(cached, _build(Path(scratch), units, toolchain, flags))
        cache.seal(cached)
    return cached


def resident_isa(target: Target) -> str:
    """No more than the program needs, since it switches no float or vector unit on."""
    letters = "rv32im" if "m" in target.extensions else "rv32i"
    return f"{letters}_zicsr_zifencei" if "zifencei" in target.extensions else f"{letters}_zicsr"


def _build(
    folder: Path, sources: dict[str, tuple[str, ...]], toolchain: Toolchain, flags: tuple[str, ...]
) -> bytes:
    commands = [
        (*flags, *own, "-c", source, "-o", f"{source}.o") for source, own in sources.items()
    ]
    objects = (f"{source}.o" for source in sources)
    for words in (*commands, (*toolchain.link_flags, "-T", _SCRIPT, *objects, "-o", _ELF)):
        status, output = output_of([*toolchain.compiler, *words], folder, toolchain.env)
        if status or not (folder / words[-1]).stat().st_size:
            cause = host_obstacle(folder, is_link=words[-1] == _ELF) or first_error(output)
            raise BuildError(f"the board's loader did not build: {cause}")
    return (folder / _ELF).read_bytes()
