"""What preparing an operator yields: one call of a C++ kernel with constant arguments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from kbench.model.graph import Array, Model, Operator, Tensor

MAX_RANK = 6  # kMaxRank in firmware/builtin/tensor.h

# For a kernel that calls a tiny function for each element. zig keeps a frame pointer, which TFLM's
# builds do not, and which would be most of that call.
NO_FRAME_POINTER = ("-fomit-frame-pointer",)

C_TYPES = {
    "bool": "bool",
    "float32": "float",
    **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}

# The fields of a C++ struct, by name. `Call` says what their values may be.
Arguments = Mapping[str, Any]


class Unsupported(Exception):
    """The operator cannot run as it stands. The text follows its name: `with uint8 input`."""


@dataclass(frozen=True, eq=False)
class Scratch:
    """Arena space that lasts for one call, as a 16-byte aligned `void*`."""

    nbytes: int


@dataclass(frozen=True, eq=False)
class State:
    """Arena space that starts as zeros and lasts between inferences, as a `void*`."""

    nbytes: int


@dataclass(frozen=True, eq=False)
class Packed:
    """Weights in a kernel's own layout, kept with the others, as a 16-byte aligned `const void*`.

    A constant tensor that no call names any more is left out of the image.
    """

    values: Array
    alignment: int = 16  # or 32 for Kelvin's SIMD, whose images align all the weights so


@dataclass(frozen=True)
class Variable:
    """The storage of the resource variable behind `handle`, as a `void*`."""

    handle: Tensor
    nbytes: int


@dataclass(frozen=True)
class Callee:
    """A subgraph, as a `const Graph*`."""

    index: int


@dataclass(frozen=True)
class Call:
    """`template <...> void KERNEL(const KERNELArgs&)`, from firmware/builtin/kernels/HEADER.

    `types` are the template's arguments, as tensor types. `args` fills the struct, and must name
    every field in its declared order. A value may be:

    | Python                            | C++                                     |
    | --------------------------------- | --------------------------------------- |
    | bool, int, float                  | a literal; a float is rounded to 32 bits |
    | Tensor                            | `const Tensor*`                         |
    | None                              | `nullptr`                               |
    | numpy array                       | a pointer to a constant table           |
    | tuple of Tensor                   | `const Tensor* const*`                  |
    | list, dict                        | a braced array, a nested struct         |
    | Scratch, State, Packed, and so on | see each                                |
    """

    header: str
    kernel: str
    types: tuple[str, ...]
    args: Arguments
    struct: str = ""  # for kernels that share an argument struct
    stand_ins: tuple[str, ...] = ()  # the namespaces of the user's kernels, which get it first
    otherwise: "Call | None" = None  # a set's call, which runs if those all decline
    reads_past: int = 0  # bytes after an input that it loads and ignores, which the arena must have
    # Calls that run first, as part of the same operator. They may fill tensors that the model
    # lacks, which last only as long as the operator.
    before: tuple["Call", ...] = ()
    oddity: str = ""  # why no kernel set may replace it, as a whole phrase
    unpacked: "Call | None" = None  # for int4 weights: the same with them as int8 constants
    flags: tuple[str, ...] = ()  # for the compiler, on this kernel alone

    @property
    def steps(self) -> tuple["Call", ...]:
        """Every call that the operator may make."""
        return *self.before, self, *(self.otherwise.steps if self.otherwise else ())

    @property
    def args_type(self) -> str:
        return self.struct or f"{self.kernel}Args"

    @property
    def instance(self) -> str:
        return f"{self.kernel}<{', '.join(C_TYPES[dtype] for dtype in self.types)}>"


# The model is there for an operator that must know the subgraphs which it calls.
Prepare = Callable[[Operator, Model], Call]
