"""The virtual board's stand-in for the cable through which a board's own tool loads it."""

from kbench.boards.virtual.machine import Machine
from kbench.log import wire
from kbench.target.extension_bits import extension_bits
from kbench.target.log_route import log_route
from kbench.target.spec import Target

_OPENING = wire.END + bytes([wire.DEBUG])


class DebugPort:
    """Takes its own frames out of what the host sends, so it works whatever the core is doing."""

    def __init__(self, machine: Machine, target: Target) -> None:
        self._machine, self._target = machine, target
        self._frame = bytearray()
        self._last = b""
        self._answers = b""

    def take_answers(self) -> bytes:
        answers, self._answers = self._answers, b""
        return answers

    def sift(self, data: bytes) -> bytes:
        """Gives the bytes that are for the UART."""
        passed = bytearray()
        for index, part in enumerate(data.split(wire.END)):
            if index:
                self._end_frame()
                passed += wire.END
                self._last = wire.END
            if self._frame or self._last + part[:1] == _OPENING:
                self._frame += part
            else:
                passed += part
            self._last = part[-1:] or self._last
        return bytes(passed)

    def _end_frame(self) -> None:
        request = wire.parse_frame(bytes(self._frame))
        self._frame.clear()
        if request is None:
            return
        if segments := wire.unpack_segments(request.payload):
            started = wire.reply_line(wire.Reply(request.sequence, "started", ()))
            self._machine.load(segments, request.address, started)
            return
        bounds = (edge for r in self._target.memory for edge in (r.origin, r.end - 1))
        values = (*log_route(self._target), *bounds, extension_bits(self._target))
        reply = wire.Reply(request.sequence, "virtual", values)
        self._answers += f"\r\n{wire.reply_line(reply)}\r\n".encode()
