"""What a runner that watches the stack pointer knows when a run ends."""

from collections.abc import Mapping
from typing import Protocol


class Watched(Protocol):
    @property
    def stop(self) -> str: ...
    @property
    def pc(self) -> int: ...
    @property
    def address(self) -> int: ...
    @property
    def registers(self) -> Mapping[str, tuple[int, ...]]: ...
    @property
    def stack(self) -> int | None: ...
