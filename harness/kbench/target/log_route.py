"""The way by which an image's log leaves a board. An image and a loader must agree on it."""

import zlib
from typing import NamedTuple

from kbench.target.spec import Target
from kbench.target.uarts import OWN, UARTS

_RELAY = 0


class LogRoute(NamedTuple):
    """In the three numbers that a loader reports."""

    kind: int  # the CRC-32 of the UART's kind, or 0 for a relay
    address: int  # of the UART, or of the header that a relay reads
    stride: int

    def __str__(self) -> str:
        if self.kind == _RELAY:
            return f"a relay that reads a header at {self.address:#x}"
        kind = next((name for name in (*UARTS, OWN) if _number(name) == self.kind), "unknown")
        stride = f" with stride {self.stride}" if self.stride > 1 else ""
        return f"the {kind} UART at {self.address:#x}{stride}"


def log_route(target: Target) -> LogRoute:
    if target.relay:
        return LogRoute(_RELAY, target.header_address or 0, 0)
    console = target.console
    return LogRoute(_number(console.kind), console.address or 0, console.stride)


def _number(kind: str) -> int:
    return zlib.crc32(kind.encode())
