"""The ways in which an image ends. Each has a driver, firmware/platform/halt_DRIVER.cc."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Halt:
    driver: str
    # Where it leaves the output header, which has its status and totals. With none, the status
    # goes to `tohost`.
    header_in: Literal["code", "data"] | None = None

    @property
    def has_header(self) -> bool:
        return self.header_in is not None


HALTS = {
    "htif": Halt("htif"),
    "kelvin": Halt("mpause", header_in="code"),
    "mpause": Halt("mpause", header_in="data"),
}
