"""The file of a model's constant tensors, and how often an inference reads each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from kbench.base.digests import digest
from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Packed
from kbench.runtimes.builtin.program import arguments
from kbench.runtimes.packing import aligned
from kbench.target.spreading import Piece

_KEY_DIGITS = 16


class Weights:
    """Spread weights have a symbol each, so that the linker can place them apart."""

    def __init__(self, is_spread: bool, symbol: str = "kbench_weights") -> None:
        self._symbol = symbol
        self._is_spread = is_spread
        self._places: dict[bytes, tuple[int, str]] = {}  # the offset and the key
        self.data = bytearray()

    def address(self, data: bytes, alignment: int = 1) -> str:
        """In C++. Equal bytes are stored once."""
        if data not in self._places:
            self.data += bytes(-len(self.data) % alignment)
            self._places[data] = len(self.data), digest(data)[:_KEY_DIGITS]
            self.data += data.ljust(aligned(len(data)), b"\0")
        offset, key = self._places[data]
        return f"{self._symbol}_{key}" if self._is_spread else f"{self._symbol} + {offset}"

    @property
    def symbols(self) -> list[str]:
        return list(map(self.address, self._places)) if self._is_spread else [self._symbol]

    def pieces(self, model: Model, calls: Mapping[Operator, Call]) -> tuple[Piece, ...]:
        reads: dict[bytes, float] = defaultdict(float)
        readers: dict[bytes, list[tuple[int, int]]] = defaultdict(list)
        timed = _timed_subgraphs(model)
        for subgraph, op in model.operators():
            for data, elements in dict(_constants(calls.get(op))).items():
                reads[data] += _uses(op, elements) if subgraph in timed else 0
                readers[data].append((subgraph, op.index))
        return tuple(
            Piece(key, len(data), reads[data], offset, tuple(readers[data]))
            for data, (offset, key) in self._places.items()
        )


def _constants(call: Call | None) -> Iterator[tuple[bytes, int]]:
    for value in arguments(call):
        if isinstance(value, Packed):
            yield value.values.tobytes(), value.values.size
        elif isinstance(value, Tensor) and value.data is not None:
            yield value.data, value.size


def _uses(op: Operator, elements: int) -> float:
    """How often the operator uses each element of a constant, in whatever layout it is kept."""
    if op.macs:
        return op.macs / sum(t.size for t in map(op.input, op.facts.weights) if t)
    outputs = sum(tensor.size for tensor in op.outputs)
    return outputs / max(elements, 1)


def _timed_subgraphs(model: Model) -> set[int]:
    """Those that an inference runs after the first."""
    found, pending = {0}, [0]
    while pending:
        callers = (op for op in model.subgraphs[pending.pop()].operators if op.type != "CALL_ONCE")
        called = {index for op in callers for index in op.callees} - found
        found |= called
        pending += called
    return found
