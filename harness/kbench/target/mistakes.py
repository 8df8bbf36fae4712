"""Finds what is wrong between keys of a target file that are each well formed."""

import itertools

from kbench.target.board_mistakes import in_board_source, in_counters, in_own_console
from kbench.target.parameters import by_dotted_key, parameters_of, unknown_key
from kbench.target.spec import (
    LOG_PLACEHOLDERS,
    PLACEHOLDER,
    PLACEHOLDERS,
    UART_BYTES,
    Console,
    Target,
    divisor,
)

_MOST_RELAYED_BYTES = 2**24


def find_mistake(target: Target) -> str | None:
    checks = (
        _in_memory,
        _in_isa,
        _in_core,
        _in_parameters,
        _in_console,
        in_board_source,
        in_own_console,
        in_counters,
        _in_relay,
        _in_loader,
        _in_board,
        _in_unconfirmed,
        _in_command,
        _in_custom_hardware,
        _in_devices,
    )
    return next(filter(None, (check(target) for check in checks)), None)


def _in_memory(target: Target) -> str | None:
    names = [region.name for region in target.memory]
    if len(set(names)) < len(names):
        return "two regions share a `memory.name`; name them apart"
    regions = sorted(target.memory, key=lambda region: region.origin)
    for lower, upper in itertools.pairwise(regions):
        if lower.end > upper.origin:
            return f"regions {lower.name} and {upper.name} overlap; check `origin` and `size`"
    if regions[-1].end > 2**32:
        return f"region {regions[-1].name} ends past 4 GiB; check its `origin` and `size`"
    for content in ("code", "data", "weights", "arena"):
        if not any(content in region.holds for region in regions):
            return f'no region holds "{content}"; add it to a `memory.holds`'
    if target.header_address is not None and target.code_region.size % 16:
        return "the output header ends the code's region; make its `memory.size` a multiple of 16"
    return None


def _in_isa(target: Target) -> str | None:
    if "zicsr" not in target.extensions:
        return "`isa` lacks zicsr, without which mcycle cannot be read; add `_zicsr`"
    if "zve32f" in target.extensions and {"f", "d"}.isdisjoint(target.extensions):
        return "zve32f needs the f extension; write it like rv32imf_zve32f"
    if (needed := target.abi.removeprefix("ilp32")) and needed not in target.extensions:
        return f"`abi` {target.abi} needs the {needed} extension; add it to `isa`, or use ilp32"
    return None


def _in_core(target: Target) -> str | None:
    core = target.core_traits
    if target.clear_mcountinhibit and not core.may_have_mcountinhibit:
        return f"{core.title} has no mcountinhibit; remove `clear_mcountinhibit`, or change `core`"
    return None


def _in_parameters(target: Target) -> str | None:
    for key, value in by_dotted_key(target.parameters).items():
        if target.timing is None:
            return '`parameters` are those of a timing model; add one, such as timing = "in-order"'
        known = parameters_of(target.timing)
        if key not in known:
            return f"`parameters` {unknown_key(key, known)}"
        if known[key].read(value) is None:
            return f"`parameters.{key}` is {value!r}; {known[key].wanted(key)}"
    return None


def _in_console(target: Target) -> str | None:
    if mistake := _in_console_table(target.console, "console"):
        return mistake
    address = target.console.address
    for region in (*target.memory, *([target.loader.region] if target.loader else [])):
        if address is not None and region.origin - UART_BYTES < address < region.end:
            return f"the console overlaps region {region.name}; check `console.address`"
    return None


def _in_console_table(console: Console, key: str) -> str | None:
    kind, address = console.kind, console.address
    if console.size is not None and not console.is_buffer:
        return f"a {kind} console has no `{key}.size`; remove it"
    has_stride = console.device is not None and console.device.has_stride
    if console.stride != 1 and not has_stride:
        return f"a {kind} console has no `{key}.stride`; remove it"
    if console.device is None:
        return None if address is None else f"a {kind} console has no `{key}.address`; remove it"
    if address is None:
        return f"a {kind} console needs `{key}.address`"
    if not console.is_own and address % (console.stride if has_stride else 4):
        return f"the UART's registers are words; make `{key}.address` a multiple of 4"
    return None


def _in_relay(target: Target) -> str | None:
    relay = target.relay
    if relay is None:
        return None
    if relay.console.device is None:
        return "a relay prints to a UART; choose another `relay.console.kind`"
    if not target.console.is_buffer or target.header_address is None:
        return 'a relay reads Kelvin\'s memory; set `console.kind = "buffer"` and `halt = "kelvin"`'
    if (
        len(target.memory) > 1
        or target.memory[0].origin
        or target.memory[0].size > _MOST_RELAYED_BYTES
    ):
        return "a relay serves one region at 0, of at most 16 MiB; change `memory`"
    if target.loader:
        return "a relay is its board's loader; remove `loader`"
    if relay.core_memory % 4 or relay.control % 4:
        return "a relay reads words; make `relay.core_memory` and `relay.control` multiples of 4"
    spans = [*sorted(target.relay_spans), (2**32, 2**32)]
    if any(end > start for (_, end), (start, _) in itertools.pairwise(spans)):
        return "the relay's devices overlap or end past 4 GiB; check the addresses in `relay`"
    return _in_console_table(relay.console, "relay.console")


def _in_loader(target: Target) -> str | None:
    if target.loader is None:
        return None
    home = target.loader.region
    if target.uart is None:
        return "a `loader` needs a UART; choose another `console.kind`"
    if home.end > 2**32:
        return "the loader ends past 4 GiB; check `loader.origin`"
    for region in target.memory:
        if region.origin < home.end and home.origin < region.end:
            return (
                f"images would overwrite the loader; take its {home.size:#x} bytes out of region "
                f"{region.name}, or move `loader.origin`"
            )
    return None


def _in_board(target: Target) -> str | None:
    if target.runner == "serial" and target.uart is None:
        return 'runner "serial" needs a UART; choose another `console.kind`, or add a `relay`'
    uart = target.uart or target.console
    if uart.clock_table and not (uart.device and uart.device.rate_register):
        return f"a console of kind {uart.kind} reads no `{target.uart_key}.clock_table`; remove it"
    if divisor(target) is None:
        key = target.uart_key
        return f"the UART cannot make `{key}.baud` from `{key}.clock_hz`; check both"
    return None


def _in_unconfirmed(target: Target) -> str | None:
    for dotted_key in target.unconfirmed:
        value: object = target
        for key in dotted_key.split("."):
            if key not in getattr(value, "__struct_fields__", ()):
                return f"`unconfirmed` has {dotted_key!r}, which is no key here; check its spelling"
            value = getattr(value, key)
    return None


def _in_custom_hardware(target: Target) -> str | None:
    for one, other in itertools.combinations(target.instruction, 2):
        if one.opcode == other.opcode:
            return (
                f"two `instruction` tables have the opcode {one.opcode:#04x}; let one model tell "
                "its instructions apart by funct3 and funct7, or use 0x0b, 0x2b, 0x5b and 0x7b"
            )
    for a, b in itertools.combinations(target.custom_units, 2):
        recipes = {(unit.more_sources, unit.include, unit.defines) for unit in (a, b)}
        if a.source == b.source and len(recipes) > 1:
            return (
                f"two tables share the model {a.name}; give them the same `more_sources`, "
                "`include` and `defines`"
            )
    return None


def _in_devices(target: Target) -> str | None:
    core, console = target.timed_core, target.console
    regions = (*target.memory, *([target.loader.region] if target.loader else []))
    taken = [
        (f"region {region.name}", region.origin + alias, region.size)
        for region in regions
        for alias in (0, core.uncached_alias)
    ]
    if console.address is not None:
        taken.append(("the console", console.address, UART_BYTES))
    for device in target.device:
        start, end = device.origin, device.origin + device.size
        if end > 2**32:
            return f"device {device.name} ends past 4 GiB; check its `origin` and `size`"
        for name, origin, size in taken:
            if origin < end and start < origin + size:
                return f"device {device.name} overlaps {name}; check its `origin` and `size`"
        if start < core.uncached_alias:
            return (
                f"{core.title} would cache the registers of device {device.name}; "
                f"give it an `origin` of {core.uncached_alias:#x} or more"
            )
        taken.append((f"device {device.name}", start, device.size))
    return None


def _in_command(target: Target) -> str | None:
    command = target.command
    if command is None:
        return 'runner "command" needs a `command` table' if target.runner == "command" else None
    if not command.preset and not command.arguments:
        return "`command.arguments` is missing; list the program and its arguments"
    if not command.preset and not command.measure:
        return "`command.measure` is missing; say whether mcycle counts instructions or cycles"
    for name in PLACEHOLDER.findall(" ".join(command.arguments)):
        if name not in PLACEHOLDERS:
            known = ", ".join(f"{{{known}}}" for known in PLACEHOLDERS)
            return f"`command.arguments` has the placeholder {{{name}}}; choose from {known}"
        if name in LOG_PLACEHOLDERS and not target.console.is_buffer:
            return (
                f"`command.arguments` has {{{name}}}, and the log is not in memory; leave it out, "
                'or set `console.kind` to "buffer"'
            )
    return None
