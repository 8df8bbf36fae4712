"""Finds what is wrong between keys of a target file that are each well formed."""

import itertools

from kbench.target.spec import PLACEHOLDER, PLACEHOLDERS, UART_BYTES, Target


def find_mistake(target: Target) -> str | None:
    checks = (_in_memory, _in_isa, _in_console, _in_command)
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
    if target.halt == "kelvin" and target.code_region.size % 16:
        return "the output header ends the code's region; make its `memory.size` a multiple of 16"
    return None


def _in_isa(target: Target) -> str | None:
    if "zicsr" not in target.extensions:
        return "`isa` lacks zicsr, without which mcycle cannot be read; add `_zicsr`"
    if (needed := target.abi.removeprefix("ilp32")) and needed not in target.extensions:
        return f"`abi` {target.abi} needs the {needed} extension; add it to `isa`, or use ilp32"
    return None


def _in_console(target: Target) -> str | None:
    kind, address = target.console.kind, target.console.address
    if target.console.size is not None and kind != "buffer":
        return f"a {kind} console has no `console.size`; remove it"
    if kind in ("kelvin", "buffer"):
        return None if address is None else f"a {kind} console has no `console.address`; remove it"
    if address is None:
        return f"a {kind} console needs `console.address`"
    for region in target.memory:
        if region.origin - UART_BYTES < address < region.end:
            return f"the console overlaps region {region.name}; check `console.address`"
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
    return None
