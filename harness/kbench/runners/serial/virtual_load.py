"""Loads the virtual board from outside its core, as `nexus_loader` loads a real Coral NPU."""

from kbench.builder.elf import Elf
from kbench.log import wire
from kbench.runners.serial.loader import LoaderError, check_description
from kbench.runners.serial.port import Line
from kbench.target.spec import Target

_ASKING, _LOADING = 0xFE, 0xFF  # sequence numbers
_LOAD_SECONDS = 60
_CHUNK = 65536  # since one write may take only so long


def is_virtual(line: Line, seconds: float) -> bool:
    """A real board ignores the question, or calls it damaged."""
    reply = _ask(line, _ASKING, seconds)
    return reply is not None and reply.word == "virtual"


def load_virtual(elf: Elf, target: Target, line: Line) -> None:
    if description := _ask(line, _ASKING, _LOAD_SECONDS):
        check_description(description.values, target, elf.occupied())
        segments = wire.pack_segments(elf.segments(by="p_vaddr"))
        if _ask(line, _LOADING, _LOAD_SECONDS, elf.entry, segments):
            return
    raise LoaderError("the virtual board did not take the image; start `kbench board` again")


def _ask(
    line: Line, sequence: int, seconds: float, entry: int = 0, payload: bytes = b""
) -> wire.Reply | None:
    frame = wire.frame(wire.DEBUG, sequence, entry, len(payload), payload)
    for start in range(0, len(frame), _CHUNK):
        line.send(frame[start : start + _CHUNK])
    deadline = line.clock() + seconds
    while line.clock() < deadline:
        reply = wire.parse_reply(line.next_line() or "")
        if reply and reply.sequence == sequence:
            return reply
    return None
