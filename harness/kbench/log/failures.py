"""Says why a session ended without a measurement."""

import re
from collections.abc import Callable, Iterable, Sequence

from kbench.log.readout import Readout
from kbench.log.session import Session, Trap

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

_NO_ROOM = re.compile(
    r"(?:Failed to (?:resize buffer|allocate (?:tail|temp) memory)|Arena size is too small)"
    r"(?:.{0,80}missing: (?P<missing>\d{1,12}))?"
)
_NO_OPERATOR = re.compile(
    r"Didn't find op for builtin opcode '(?P<builtin>\w+)'"
    r"|Failed to get registration from op code (?P<other>\S+)"
)
_NODE_FAILED = re.compile(r"Node (\S{1,80}) \(number (\d+)\w?\) failed to (prepare|invoke)")

RAISE_STACK = "use less of it, or raise `stack_bytes` in the target file"
WROTE_PAST_ARENA = "{writer} wrote past the end of the arena{at}; check its indices and sizes"
LOG_OVERFLOWED = "the log overflowed its buffer; set a larger `console.size` in the target"
STUCK_COUNTER = (
    "mcycle did not advance; if mcountinhibit stops it, set `clear_mcountinhibit = true` in the "
    "target, or else build the core with its counters"
)
_STUCK_OWN_COUNTER = (
    "kbench_board_counter did not advance during an inference; start it in kbench_board_init, or "
    "read a faster one"
)

FunctionsAt = Callable[[int, int], list[str | None]]


def trap_cause(mcause: int) -> str:
    return _CAUSES[mcause][0] if mcause in _CAUSES else f"mcause {mcause:#x}"


def describe_trap(trap: Trap, functions_at: FunctionsAt) -> str:
    cause, has_address = trap_cause(trap.cause), trap.cause in _CAUSES and _CAUSES[trap.cause][1]
    address = f" at address {trap.value:#010x}" if has_address else ""
    # The return address is just past the call, and so may be in the next function.
    function, caller = functions_at(trap.pc, trap.return_address - 1)
    where = f"in {function}" if function else f"after a call from {caller}" if caller else "at"
    return f"the firmware trapped: {cause}{address} {where} (pc {trap.pc:#010x})"


def has_stuck_counter(readout: Readout) -> bool:
    """Reading the counter takes time itself, so not even an empty model counts 0."""
    return bool(readout.iterations) and not any(readout.iterations)


def counter_fault(readout: Readout) -> str | None:
    """Why the counts of a whole report are wrong, if it shows that they are."""
    bits = readout.counter_bits
    if has_stuck_counter(readout):
        return _STUCK_OWN_COUNTER if bits else STUCK_COUNTER
    # The first inference reads the counter at each operator, and the others only at their ends.
    if bits and not readout.events and (readout.first or 0) >> bits:
        return (
            f"an inference is longer than one turn of the {bits}-bit counter, so its count would "
            "be short; use --profile, which reads the counter at each operator, or a wider counter"
        )
    return None


def is_arena_too_small(messages: Iterable[str]) -> bool:
    return any(_NO_ROOM.search(message) for message in messages)


def explain_messages(messages: Sequence[str]) -> str | None:
    """The failure that TFLM's own messages tell of, if they tell of one."""
    text = "\n".join(messages)
    if found := _NO_ROOM.search(text):
        short = f", by at least {int(found['missing']):,} bytes" if found["missing"] else ""
        return f"arena too small{short}; make the tensor arena larger"
    if found := _NO_OPERATOR.search(text):
        name = found["builtin"] or found["other"]
        return f"operator missing: {name} is not in the op resolver; add it, or replace it"
    if "hybrid models are not supported" in text.lower():
        return (
            "hybrid model: TFLM runs no float activations with integer weights; quantise it fully"
        )
    if "MicroProfiler errored out" in text:
        return "the profiler ran out of its 4,096 events; call ClearEvents() between inferences"
    if "requires resource variables" in text:
        return "the model has variables; give the interpreter a MicroResourceVariables"
    for index, message in enumerate(messages):
        if found := _NODE_FAILED.search(message):
            before = f" ({messages[index - 1]})" if index else ""
            return f"operator {found[2]} ({found[1]}) failed to {found[3]}{before}"
    return "AllocateTensors() failed" if "AllocateTensors() failed" in text else None


def describe_error(session: Session) -> str:
    kind, _, value = (session.error or "").partition(" ")
    if kind == "stack":
        return f"the stack overflowed, or a write past the arena reached it; {RAISE_STACK}"
    if kind == "arena":
        return WROTE_PAST_ARENA.format(writer="a kernel", at="")
    if kind == "log":
        return LOG_OVERFLOWED
    if kind == "events":
        return f"the model loops, and the profiler is full; build with --max-events {value}"
    if kind == "turns":
        return (
            f"a WHILE had not ended after {value} turns, so it seems to loop for ever; "
            "check its condition, and give an --input on which it ends"
        )
    if kind == "bounds":
        return (
            f"{value} was given an index or a size that is outside its tensor; "
            "give an --input that keeps it in range"
        )
    if kind == "missing":
        return f"operator missing: the TFLM library gave no registration for {value}"
    if kind == "register":
        return (
            f"--register names {value}, which is not defined or gave no kernel; give the "
            "function's whole name, with every namespace, and do not make it static"
        )
    if kind == "heap" and (numbers := re.fullmatch(r"(\d{1,20}) (\d{1,20}) (\d{1,20})", value)):
        return _describe_heap(*map(int, numbers.groups()))
    if kind == "free":
        return "a kernel freed memory twice, or memory that is not from the heap"
    said = f": {session.remarks[-1]}" if session.remarks else ""
    what = "called abort" if kind == "abort" else f"failed in {kind}"
    return explain_messages(session.remarks) or f"the runtime {what}{said}"


def _describe_heap(asked: int, used: int, capacity: int) -> str:
    if not capacity:
        return (
            f"a kernel tried to allocate {asked:,} bytes, and the image has no heap; "
            "give it one with --heap BYTES"
        )
    return (
        f"the heap is full: a kernel asked for {asked:,} bytes while {used:,} of its {capacity:,} "
        "were in use, and each block takes a few more; raise --heap, or free more"
    )


def describe_failure(session: Session, functions_at: FunctionsAt) -> str | None:
    """What the log itself says went wrong, if anything."""
    if session.error:
        return describe_error(session)
    if session.trap:  # TFLM does not check every allocation, so a full arena can end in a trap
        return explain_messages(session.remarks) or describe_trap(session.trap, functions_at)
    if session.damage:
        return f"the report in the log is damaged: {session.damage}"
    return None
