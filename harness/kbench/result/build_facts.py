"""What a build finds out, which its manifest and each of its results record."""

from typing import Literal

from msgspec import Struct

ArenaSource = Literal["measured", "predicted"]


def is_users_kernel(kernel: str) -> bool:
    """A set goes by its name, and a kernel of the user's by its file."""
    return kernel.endswith(".cc")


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
    """What a set or folder made of an operator. One operator's are in the order of the stack."""

    subgraph: int
    operator: int
    kernel: str  # `rvv`, the user's file, or `reference`
    declined: str | None = None
    is_promised: bool = True  # so that declining it is a fallback
    kernels: str | None = None  # the member of the stack

    @property
    def is_users(self) -> bool:
        """Then it is for the kernel to accept or decline, at set-up."""
        return is_users_kernel(self.kernel)


class OperatorWeights(Struct, frozen=True):
    """Where the constant tensors that one operator reads lie."""

    subgraph: int
    index: int
    op: str
    regions: dict[str, int]  # the bytes in each


class Repacking(Struct, frozen=True):
    """The bytes of weights in kernels' own layouts, and of those that they replace."""

    packed: int
    replaced: int
    unread: int = 0  # of weights that they stand for, but that stay in a model which TFLM loads
