"""One line of the doctor's report."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "FAILED", "untested"]


@dataclass(frozen=True)
class Step:
    name: str
    status: Status
    text: str  # what was found; after a failure, the cause and the cure
