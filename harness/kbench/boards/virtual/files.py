"""The platform, script and hooks that make Renode into a board."""

import struct

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.builder.elf import Elf
from kbench.builder.resident import resident_elf, resident_isa
from kbench.runners.renode.files import SCRIPT, platform
from kbench.runners.renode.memory_fence import (
    Span,
    check_spans,
    fence_code,
    fenced_spans,
    itcm_spans,
    mapped_spans,
)
from kbench.target.spec import LOADER_BYTES, Loader, Target
from kbench.target.uarts import CLOCK_TABLE_MAGIC, GUESSED_CLOCK_HZ

TO_BOARD, FROM_BOARD, RESET, LOAD = "to-board", "from-board", "reset", "load"

_SPARE_BYTES = 0x10000
_FENCE_BYTES = 0x1000


def board_files(target: Target, image: Elf | None) -> dict[str, bytes]:
    spare = _spare_address(target)
    home = target.loader or Loader(origin=spare + _FENCE_BYTES, size=LOADER_BYTES)
    own = [(spare, spare + _FENCE_BYTES), (home.origin, home.region.end)]
    table = _clock_table(target)
    own += [(address, address + len(words)) for address, words in table.items()]
    spans = fenced_spans(target, own[:1] if target.relay else own)
    check_spans(target, spans)
    if target.relay and any(0 < start < target.code_region.end for start, _ in target.relay_spans):
        raise InputError(
            f"Renode cannot run target {target.name}: an address in `relay` is also in the "
            "core's own memory; move it for the rehearsal"
        )
    resident = Elf(resident_elf(target, home))
    loads = {home.origin: resident.flat_image(home.region), **table}
    if image:
        loads |= {region.origin: image.flat_image(region) for region in target.memory}
    names = {address: f"{address:x}.bin" for address, contents in loads.items() if contents}
    hooks = fill(
        "renode_board.py",
        target=target,
        fence=fence_code(spans, itcm_spans(target)),
        fence_address=spare,
        loads=names,
        loader_origin=home.origin,
        start=resident.entry,
        start_and_run=resident.symbol("kbench_start_and_run").address,
        pipes=(TO_BOARD, FROM_BOARD),
        reset_name=RESET,
        load_name=LOAD,
    )
    return {
        "platform.repl": platform(target, own, resident_isa(target) if target.relay else None),
        SCRIPT: fill("renode.resc", is_board=True, has_relay=bool(target.relay)),
        "hooks.py": hooks,
        **{name: loads[address] for address, name in names.items()},
    }


def _clock_table(target: Target) -> dict[int, bytes]:
    uart = target.uart
    if not (uart and uart.clock_table):
        return {}
    megahertz = round((uart.clock_hz or GUESSED_CLOCK_HZ) / 1e6)
    return {uart.clock_table: struct.pack("<II", CLOCK_TABLE_MAGIC, megahertz)}


def _spare_address(target: Target) -> int:
    """Where the board has memory of its own, far from anything that an image would touch."""
    taken: list[Span] = [*mapped_spans(target), *target.relay_spans]
    if target.loader:
        taken.append((target.loader.origin, target.loader.region.end))
    for address in range(0xEB00_0000, 0, -0x100_0000):
        if not any(start < address + _SPARE_BYTES and address < end for start, end in taken):
            return address
    raise InputError(f"target {target.name} leaves Renode no spare address; shrink a region")
