"""Renders the calls of a division, with arguments that get their addresses from TFLM."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kbench.base.templates import fill
from kbench.model.graph import Operator, Tensor
from kbench.model.schema import OPERATOR_NAMES
from kbench.runtimes.builtin.call import Call, Packed, Scratch, State, Variable
from kbench.runtimes.builtin.literals import Node, Placed, Speller, node_of
from kbench.runtimes.builtin.program import arguments
from kbench.runtimes.builtin.weights import Weights
from kbench.runtimes.packing import aligned
from kbench.runtimes.sources import Unit
from kbench.runtimes.tflm.division import Division
from kbench.runtimes.tflm.model_file import described

SOURCE = "operators.cc"
_CODES = {name: code for code, name in OPERATOR_NAMES.items()}


@dataclass
class _Entry:
    """An operator of a type that has a registration of ours. It has no `node` if TFLM runs it."""

    subgraph: int
    operator: Operator
    node: Node | None = None
    bindings: list[tuple[str, str]] = field(default_factory=list)  # what is set, and to what
    room: dict[str, int] = field(default_factory=lambda: {"scratch": 0, "state": 0})
    variable: str = "kNone"

    @property
    def code(self) -> int:
        return _CODES[self.operator.type]

    def is_constant(self, step: Node) -> bool:
        return not any(target.startswith(f"g_{step.symbol}.") for target, _ in self.bindings)


def render_operators(
    division: Division, weights: Weights, space: str, model_files: Sequence[bytes], **values: object
) -> tuple[dict[str, bytes], tuple[Unit, ...]]:
    """`space` is the namespace, and `model_files` are those that the result accepts."""
    binder, types = _Binder(division, weights), {op.type for op in division.calls}
    operators = [(n, op) for n, op in division.model.operators() if op.type in types]
    entries = [binder.entry(subgraph, op) for subgraph, op in operators if not op.is_custom]
    nodes = [entry.node for entry in entries if entry.node]
    # TFLM's own kernel takes the place of the reference one, whose arguments alone are needed.
    steps = [step.call for node in nodes for step in node.steps]
    kernels: dict[str, Call] = {
        f"kernels/{'_'.join([call.kernel, *call.types])}.cc": call
        for call in steps
        if not call.stand_ins
    }
    files = {path: fill("kernel_instance.cc", call=call) for path, call in kernels.items()}
    places = [(entry.subgraph, entry.operator.index) for entry in entries]
    files[SOURCE] = fill(
        "tflm_operators.cc",
        name=division.model.name,
        space=space,
        headers=sorted({call.header for call in steps}),
        kernels=kernels.values(),
        stand_ins={name: call.args_type for call in steps for name in call.stand_ins},
        tensors=binder.tensors.items(),
        entries=entries,
        model_files=[described(data, places) for data in model_files],
        weights=weights.data,
        **values,
    )
    units = (Unit(path, kernels[path].flags) for path in sorted(kernels))
    return files, (Unit(SOURCE, is_shared=False), *units)


def _fields(value: object, path: str) -> Iterator[tuple[str, object]]:
    """The leaves of nested arguments, each as C++ names it."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _fields(item, f"{path}.{key}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _fields(item, f"{path}[{index}]")
    else:
        yield path, value


class _Binder:
    def __init__(self, division: Division, weights: Weights) -> None:
        self._division = division
        self._weights = weights
        self._speller = Speller(self._pointer)
        self.tensors: dict[Tensor, tuple[str, str | None]] = {}  # its symbol, and a fixed address

    def entry(self, subgraph: int, op: Operator) -> _Entry:
        if not (call := self._division.calls.get(op)):
            return _Entry(subgraph, op)
        node = node_of(op, call, f"Sub{subgraph}Op{op.index}" if subgraph else f"Op{op.index}")
        entry = _Entry(subgraph, op, node)
        placed: dict[object, str] = {}

        def place(owner: Tensor | Scratch | State, area: str) -> str:
            if owner not in placed:
                placed[owner] = f"places.{area} + {entry.room[area]}"
                entry.room[area] += aligned(owner.nbytes)
            return placed[owner]

        own = (*op.inputs, *op.outputs)
        for tensor in dict.fromkeys(v for v in arguments(call) if isinstance(v, Tensor)):
            symbol, address = self._define(tensor)
            if not address:
                at = f"*places.tensors[{own.index(tensor)}]" if tensor in own else None
                entry.bindings.append((f"{symbol}.bytes", at or place(tensor, "scratch")))
        for step in node.steps:
            for path, value in _fields(step.call.args, f"g_{step.symbol}"):
                if isinstance(value, Scratch | State):
                    area = "state" if isinstance(value, State) else "scratch"
                    entry.bindings.append((path, place(value, area)))
                elif isinstance(value, Variable):
                    entry.bindings.append((path, "places.variable"))
                    entry.variable = "kReads" if op.outputs else "kAssigns"
        self._speller.fill(node)
        return entry

    def _define(self, tensor: Tensor) -> tuple[str, str | None]:
        if tensor not in self.tensors:
            is_ours = tensor.data is not None and tensor not in self._division.in_file
            address = self._weights.address(tensor.data or b"") if is_ours else None
            self.tensors[tensor] = f"g_tensor{len(self.tensors)}", address
        return self.tensors[tensor]

    def _pointer(self, value: Placed) -> str:
        if isinstance(value, Packed):
            return self._weights.address(value.values.tobytes(), value.alignment)
        return f"&{self.tensors[value][0]}" if isinstance(value, Tensor) else "nullptr"
