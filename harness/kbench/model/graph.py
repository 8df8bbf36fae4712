"""A model as frozen data, independent of the flatbuffer that it came from."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kbench.model.operator_facts import Operands, OperatorFacts, facts_of

# A run of an unchanged model reads no tensor's values, and need not wait for numpy.
if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    Array = Any

_ELEMENT_BYTES = {
    "bool": 1,
    **{f"{kind}{bits}": bits // 8 for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": bits // 8 for bits in (16, 32, 64)},
    **{f"complex{bits}": bits // 8 for bits in (64, 128)},
}


@dataclass(frozen=True)
class Quantization:
    """real = scale * (stored - zero point), for the whole tensor or along `axis`."""

    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int = 0


@dataclass(frozen=True)
class Compression:
    """A constant's data is codes of `bits` each, which choose from its channel's table."""

    bits: int
    tables: bytes = field(repr=False)


@dataclass(frozen=True, eq=False)
class Tensor:
    """One tensor of one subgraph. Tensors compare by identity."""

    index: int
    name: str
    dtype: str  # the schema's type in lower case, which is also numpy's name for it
    shape: tuple[int, ...]
    quantization: Quantization | None = None
    data: bytes | None = field(default=None, repr=False)  # None unless the tensor is a constant
    is_variable: bool = False
    compression: Compression | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_numeric(self) -> bool:
        return self.dtype in _ELEMENT_BYTES

    @property
    def nbytes(self) -> int:
        """The storage that the shape calls for; 0 for handles, strings and the like."""
        if self.dtype == "int4":
            return (self.size + 1) // 2
        return self.size * _ELEMENT_BYTES.get(self.dtype, 0)

    def values(self, raw: bytes | None = None) -> Array:
        """The constant's contents, or `raw` read as this tensor."""
        import numpy as np

        source = self.data if raw is None else raw
        return np.frombuffer(source or b"", self.dtype, self.size).reshape(self.shape)


@dataclass(frozen=True, eq=False)
class Operator:
    index: int
    type: str  # as TFLM tags it: the schema's name, or a custom operator's own
    inputs: tuple[Tensor | None, ...]  # None stands for an optional input that is left out
    outputs: tuple[Tensor, ...]
    options: Mapping[str, Any] = field(default_factory=dict)  # the schema's fields, in snake case
    is_custom: bool = False
    options_table: str = ""  # the schema's name for `options`, where a file gave it
    custom_data: bytes = field(default=b"", repr=False)  # a custom operator's options, as stored
    intermediates: tuple[Tensor, ...] = ()  # they hold no data, only the scales inside an LSTM

    def input(self, position: int) -> Tensor | None:
        return self.inputs[position] if position < len(self.inputs) else None

    @property
    def facts(self) -> OperatorFacts:
        return OperatorFacts() if self.is_custom else facts_of(self.type)

    @property
    def callees(self) -> tuple[int, ...]:
        """The indices of the subgraphs that this operator may run."""
        return tuple(self.options.get(key, 0) for key in self.facts.callees)

    @property
    def data_and_weights(self) -> tuple[Tensor, Tensor] | None:
        if not self.facts.weights:
            return None
        data, weights = self.input(self.facts.data), self.input(self.facts.weights[0])
        return (data, weights) if data and weights else None

    @property
    def macs(self) -> int:
        """Multiply-accumulates, counted from shapes: 0 with no weights to multiply by."""
        pair = self.data_and_weights
        if not (pair and pair[0].shape and pair[1].shape and pair[1].size and self.outputs):
            return 0
        weights = tuple(tensor.shape for tensor in map(self.input, self.facts.weights) if tensor)
        is_transposed = bool(self.options.get("adj_x"))
        return self.facts.macs(
            Operands(pair[0].shape, weights, self.outputs[0].size, is_transposed)
        )

    @property
    def variable_name(self) -> tuple[str, str]:
        """What identifies a VAR_HANDLE's variable across subgraphs."""
        return self.options.get("container") or "", self.options.get("shared_name") or ""


@dataclass(frozen=True, eq=False)
class Subgraph:
    tensors: tuple[Tensor, ...]
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    operators: tuple[Operator, ...]


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    subgraphs: tuple[Subgraph, ...]
    data: bytes = field(repr=False)
    signatures: Mapping[str, int] = field(default_factory=dict)  # each one's subgraph in the file
    signature: str | None = None  # the one that `main` is, once it has been chosen
    has_buffers_by_offset: bool = False
    left_out: tuple[Subgraph, ...] = field(default=(), repr=False)  # which `main` never calls
    frames: int = 1  # of input, which its calls take in turn

    @property
    def main(self) -> Subgraph:
        return self.subgraphs[0]

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def has_state(self) -> bool:
        """Whether the same input may give other outputs the next time."""
        return any(
            op.is_custom or op.type == "VAR_HANDLE" or any(t and t.is_variable for t in op.inputs)
            for _, op in self.operators()
        )

    @property
    def outputs_vary(self) -> bool:
        """Whether one inference of a run may rightly give other outputs than the next."""
        return self.has_state or self.frames > 1

    def operators(self) -> Iterator[tuple[int, Operator]]:
        """Every operator, with the index of its subgraph."""
        for index, subgraph in enumerate(self.subgraphs):
            for operator in subgraph.operators:
                yield index, operator


def operator_position(subgraph: int, operator: Operator) -> str:
    """How messages point to an operator: `7`, or `2 in subgraph 1`."""
    return f"{operator.index} in subgraph {subgraph}" if subgraph else str(operator.index)


def format_shape(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape)) or "scalar"
