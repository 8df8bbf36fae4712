"""The host's side of the resident loader."""

import zlib
from collections.abc import Callable, Iterable, Mapping

from kbench.base import progress
from kbench.log import wire
from kbench.runners.serial.port import Line
from kbench.target.extension_bits import lacked_extensions
from kbench.target.log_route import LogRoute, log_route
from kbench.target.spec import Target

TRIES = 8
_PATIENCE_SECONDS = 1.0  # beyond the time on the line
_SUM_SECONDS = 2.0  # more, since a slow core sums 32 KiB bit by bit
_LONGEST_REPLY = 32 + 9 * wire.BLOCKS_PER_SUM


class LoaderError(Exception):
    """The text names the cause and the cure."""


class LoaderRefusal(LoaderError):
    """The link works, but the loader cannot do what it was asked."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(f"{cause}; {cure}")
        self.cause = cause


class StoreRefusal(LoaderRefusal):
    def __init__(self, address: int) -> None:
        super().__init__(
            f"memory at {address:#x} does not hold what is written to it",
            "check the target's regions, or use --load command if the core cannot write there",
        )
        self.address = address


class ItcmRefusal(LoaderRefusal):
    def __init__(self, address: int) -> None:
        super().__init__(
            "the core faults on a store to its ITCM, so the serial loader cannot write code at "
            f"{address:#x}",
            "use --load command, or name no method, so that the board is loaded from outside",
        )


class Loader:
    def __init__(self, line: Line, overhear: Callable[[str], object] = lambda _: None) -> None:
        """`overhear` is given every line, since the loader shares them with the images."""
        self._line = line
        self._overhear = overhear
        self._sequence = 0

    def greet(self, tries: int = TRIES) -> None:
        reply = self._ask(wire.HELLO, tries=tries)
        if reply is None:
            raise LoaderError(self._why_no_answer())
        if reply.values[:1] != (wire.VERSION,):
            raise LoaderRefusal(
                "the board's loader is of another version", "flash this kbench's own"
            )

    def check_suits(self, target: Target, occupied: Iterable[tuple[int, int]]) -> None:
        """Refuses an image that could not be heard, or that needs what the board lacks."""
        try:
            values = self._command(wire.DESCRIBE, 0, 0).values
        except LoaderRefusal:  # by a loader that is older than the command
            return
        check_description(values, target, occupied)

    def load(self, images: Mapping[int, bytes]) -> tuple[int, int]:
        """Makes memory hold `images`, by address. Gives the blocks sent, and how many there are."""
        progress.step("Comparing the board's memory with the image")
        changed = self._changed(images)
        progress.step("Loading")
        for done, (address, block) in enumerate(changed.items()):
            left = self._line.seconds_for(wire.BLOCK * (len(changed) - done))
            progress.detail(f"{done:,} of {len(changed):,} blocks, {left:.0f} s of line time left")
            self._command(wire.WRITE, address, len(block), block)
        # Each block read back well when it was written, but a later one can land on it.
        if changed and (wrong := self._changed(images)):
            raise LoaderRefusal(
                f"memory at {min(wrong):#x} did not keep what was loaded",
                "check the target's regions with `kbench doctor`",
            )
        return len(changed), sum(-(-len(image) // wire.BLOCK) for image in images.values())

    def start(self, entry: int, has_started: Callable[[], bool]) -> None:
        """`has_started` spares a second start when only the reply was lost."""
        if self._ask(wire.GO, entry, is_done=has_started) is None and not has_started():
            raise LoaderError(self._why_lost())

    def _changed(self, images: Mapping[int, bytes]) -> dict[int, bytes]:
        changed = {}
        span = wire.BLOCK * wire.BLOCKS_PER_SUM
        for origin, image in images.items():
            for start in range(0, len(image), span):
                part = image[start : start + span]
                sums = self._command(wire.SUMS, origin + start, len(part)).values
                for index, offset in enumerate(range(0, len(part), wire.BLOCK)):
                    block = part[offset : offset + wire.BLOCK]
                    if sums[index : index + 1] != (zlib.crc32(block),):
                        changed[origin + start + offset] = block
        return changed

    def _command(self, command: int, address: int, length: int, payload: bytes = b"") -> wire.Reply:
        if reply := self._ask(command, address, length, payload):
            return reply
        raise LoaderError(self._why_lost())

    def _ask(
        self,
        command: int,
        address: int = 0,
        length: int = 0,
        payload: bytes = b"",
        tries: int = TRIES,
        is_done: Callable[[], bool] = lambda: False,
    ) -> wire.Reply | None:
        self._sequence = self._sequence % 255 + 1
        frame = wire.frame(command, self._sequence, address, length, payload)
        patience = _PATIENCE_SECONDS + (_SUM_SECONDS if command == wire.SUMS else 0)
        patience += self._line.seconds_for(len(frame) + _LONGEST_REPLY)
        for _ in range(tries):
            self._line.send(frame)
            deadline = self._line.clock() + patience
            while self._line.clock() < deadline and not is_done():
                if (line := self._line.next_line()) is None:
                    continue
                self._overhear(line)
                reply = wire.parse_reply(line)
                if reply and reply.sequence == self._sequence:
                    return self._accepted(reply, address)
                if reply and reply.word == "damaged":
                    break
            if is_done():
                break
        return None

    @staticmethod
    def _accepted(reply: wire.Reply, address: int) -> wire.Reply:
        if reply.word == "refused":
            raise LoaderRefusal(
                f"the loader may not touch {address:#x}", "build for the target that the board runs"
            )
        if reply.word == "failed":
            raise StoreRefusal(address)
        return reply

    def _why_no_answer(self) -> str:
        if self._line.is_garbled:
            return garbled(self._line)
        heard = (
            "the board talks, but no loader answers"
            if self._line.received
            else "the board is silent"
        )
        return f"{heard}; reset it, check the port and its wiring, or use --load command or manual"

    @staticmethod
    def _why_lost() -> str:
        return "the loader stopped answering; check the cable, and reset the board"


def check_description(
    values: tuple[int, ...], target: Target, occupied: Iterable[tuple[int, int]]
) -> None:
    """`values` are the board's way of printing, its regions' bounds, and maybe its extensions."""
    count = len(LogRoute._fields)
    route, bounds = LogRoute(*values[:count]), values[count:]
    cure = "build for the board's target, or put this target's loader on the board"
    if route != log_route(target):
        raise LoaderRefusal(
            f"the image is for target {target.name}, which prints through "
            f"{log_route(target)}, but the board prints through {route}",
            cure,
        )
    regions = sorted(zip(bounds[::2], bounds[1::2], strict=False))
    for start, end in sorted(occupied):
        if (address := _first_outside(start, regions)) < end:
            raise LoaderRefusal(
                f"the image is for target {target.name}, and uses memory at {address:#x}, "
                "which is outside the regions of the board's loader",
                cure,
            )
    if len(bounds) % 2 and (lacked := lacked_extensions(target, bounds[-1])):
        raise LoaderRefusal(
            f"the image is for target {target.name} with ISA {target.isa}, but the board's loader "
            f"is for a core without {' and '.join(lacked)}",
            cure,
        )


def _first_outside(address: int, regions: Iterable[tuple[int, int]]) -> int:
    """From `address` up. The regions are in order, each as its first and last address."""
    for first, last in regions:
        if first <= address <= last:
            address = last + 1
    return address


def garbled(line: Line) -> str:
    return (
        f"the board's output is garbled at {line.baud} baud; set the console's `baud` and "
        "`clock_hz`, which `kbench doctor --port` helps to find"
    )
