"""Says why a session ended without a measurement."""

from collections.abc import Callable

from kbench.parser.session import Session, Trap

# By mcause. The second item says whether mtval holds an address.
_CAUSES = {
    0: ("misaligned jump", True),
    1: ("instruction fetch fault", True),
    2: ("illegal instruction", False),
    3: ("breakpoint", False),
    4: ("misaligned load", True),
    5: ("load access fault", True),
    6: ("misaligned store", True),
    7: ("store access fault", True),
    11: ("environment call", False),
}

FunctionsAt = Callable[[int, int], list[str | None]]


def describe_trap(trap: Trap, functions_at: FunctionsAt) -> str:
    cause, has_address = _CAUSES.get(trap.cause, (f"mcause {trap.cause:#x}", False))
    address = f" at address {trap.value:#010x}" if has_address else ""
    function, caller = functions_at(trap.pc, trap.return_address - 1)
    where = f"in {function}" if function else f"after a call from {caller}" if caller else "at"
    return f"the firmware trapped: {cause}{address} {where} (pc {trap.pc:#010x})"


def describe_failure(session: Session, functions_at: FunctionsAt) -> str | None:
    """What the log itself says went wrong, if anything."""
    if session.error == "stack":
        return "the stack overflowed; raise `stack_bytes` in the target file"
    if session.trap:
        return describe_trap(session.trap, functions_at)
    if session.error:
        said = f": {session.remarks[-1]}" if session.remarks else ""
        return f"the runtime failed in {session.error}{said}"
    if session.damage:
        return f"the report in the log is damaged: {session.damage}"
    return None
