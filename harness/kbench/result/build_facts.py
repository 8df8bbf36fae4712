"""What a build finds out, which its manifest and each of its results record."""

from typing import Literal

from msgspec import Struct

ArenaSource = Literal["measured", "predicted"]


class ModelInfo(Struct, frozen=True):
    name: str
    sha256: str | None = None
    description: str = ""
    signature: str | None = None  # the entry point that was measured


class InputInfo(Struct, frozen=True):
    source: str  # `random, seed 0`, or a file's name
    sha256: str
    frames: int = 1  # that the image holds


class KernelChoice(Struct, frozen=True):
    """For an operator that the chosen kernels have a claim on."""

    subgraph: int
    operator: int
    kernel: str  # `rvv`, the user's file, or `reference`
    declined: str | None = None
    is_promised: bool = True  # so that declining it is a fallback


class Repacking(Struct, frozen=True):
    """The bytes of weights in kernels' own layouts, and of those that they replace."""

    packed: int
    replaced: int
