"""The model's inputs and outputs, as its C header describes them."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.model.graph import Tensor
from kbench.runtimes.builtin.call import C_TYPES
from kbench.runtimes.builtin.literals import literal

OTHER = "other"
# What each type's elements are read as. A type that C lacks is given as its bytes.
_ELEMENTS = {**{dtype: dtype for dtype in C_TYPES}, "complex64": "float32", OTHER: "uint8"}
TYPES = tuple(_ELEMENTS)


@dataclass(frozen=True)
class Port:
    label: str  # `input0`
    tensor: Tensor

    @property
    def type(self) -> str:
        return self.tensor.dtype if self.tensor.dtype in _ELEMENTS else OTHER

    @property
    def element(self) -> str:
        return _ELEMENTS[self.type]

    @property
    def c_type(self) -> str:
        return C_TYPES[self.element]

    @property
    def scale(self) -> str:
        return literal(self._quantization[0])

    @property
    def zero_point(self) -> str:
        return literal(self._quantization[1])

    @property
    def _quantization(self) -> tuple[float, int]:
        """Zeros unless one pair holds for the whole tensor."""
        found = self.tensor.quantization
        pairs = set(zip(found.scales, found.zero_points or (0,), strict=False)) if found else set()
        is_one = found and len(pairs) == len(set(found.scales)) == 1
        return pairs.pop() if is_one else (0.0, 0)


def ports(kind: str, tensors: Sequence[Tensor]) -> list[Port]:
    return [Port(f"{kind}{position}", tensor) for position, tensor in enumerate(tensors)]
