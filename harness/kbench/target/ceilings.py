"""The most that a timed core can multiply and move, from the parameters of its timing model.

Each rate is that of the best instruction, summed over the units that can work at once, so that no
kernel exceeds it. docs/guides/floors.md gives the reasons.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

WORD_BYTES = 4


@dataclass(frozen=True)
class Memory:
    """A region, as a timing model sees it."""

    name: str
    is_tightly_coupled: bool


Traffic = Mapping[Memory, int]  # bytes


@dataclass(frozen=True, kw_only=True)
class Ceilings(ABC):
    timing: Mapping[str, int]
    vector_bytes: int  # of a register; 0 without RISC-V's vectors
    has_floats: bool
    has_float_vectors: bool

    @abstractmethod
    def integer_macs(self, data_bytes: int, weight_bytes: int) -> float:
        """In one cycle, for elements of those sizes."""

    def float_macs(self) -> float:
        """In one cycle. Without a float unit, each needs at least a product of two words."""
        return self.integer_macs(WORD_BYTES, WORD_BYTES)

    @abstractmethod
    def memory_cycles(self, reads: Traffic, writes: Traffic) -> float:
        """For moving each of those bytes once."""


def products_in_word(data_bytes: int, weight_bytes: int) -> int:
    """A scalar multiply gives two narrow products, if two factors are packed into one register."""
    return max(1, WORD_BYTES // (data_bytes + weight_bytes))
