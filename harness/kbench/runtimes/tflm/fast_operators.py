"""Renders the calls of a division, with arguments that get their addresses from TFLM."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kbench.base.templates import fill
from kbench.model.graph import Operator, Tensor
from kbench.model.schema import OPERATOR_NAMES
from kbench.runtimes.builtin.call import Call, Packed, Scratch, State, Variable
from kbench.runtimes.builtin.literals import Node, Placed, Speller, node_of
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
    bindings: dict[str, str] = field(default_factory=dict)  # what is set, and to what
    room: dict[str, int] = field(default_factory=lambda: {"scratch": 0, "state": 0})
    offsets: dict[object, int] = field(default_factory=dict)  # in that room
    variable: str = "kNone"

    @property
    def code(self) -> int:
        return _CODES[self.operator.type]

    def place(self, owner: Tensor | Scratch | State, area: str) -> str:
        """TFLM allows an operator only a few buffers, so each area is one."""
        if owner not in self.offsets:
            self.offsets[owner] = self.room[area]
            self.room[area] += aligned(owner.nbytes)
        return f"places.{area} + {self.offsets[owner]}"


def render_operators(
    division: Division, weights: Weights, space: str, model_files: Sequence[bytes], **values: object
) -> tuple[dict[str, bytes], tuple[Unit, ...]]:
    """`space` is the namespace, and `model_files` are those that the result accepts."""
    binder, types = _Binder(division, weights), {op.type for op in division.calls}
    for subgraph, op in division.model.operators():
        if op.type in types and not op.is_custom:
            binder.add(subgraph, op)
    entries = binder.entries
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
        weight_symbols=weights.symbols,
        weight_bytes=len(weights.data),  # a constant expression may index only a known length
        **values,
    )
    units = (Unit(path, kernels[path].flags) for path in sorted(kernels))
    return files, (Unit(SOURCE, is_shared=False), *units)


class _Binder:
    def __init__(self, division: Division, weights: Weights) -> None:
        self._division = division
        self._weights = weights
        self._speller = Speller(self._pointer)
        self.entries: list[_Entry] = []
        self.tensors: dict[Tensor, tuple[str, str | None]] = {}  # its symbol, and a fixed address

    def add(self, subgraph: int, op: Operator) -> None:
        self.entries.append(entry := _Entry(subgraph, op))
        if call := self._division.calls.get(op):
            entry.node = node_of(op, call, f"Sub{subgraph}Op{op.index}")
            self._speller.fill(entry.node)

    def _pointer(self, value: Placed, slot: str) -> str:
        entry = self.entries[-1]
        match value:
            case Tensor():
                return f"&{self._tensor(value, entry)}"
            case Packed():
                return self._weights.address(value.values.tobytes(), value.alignment)
            case Scratch():
                entry.bindings[slot] = entry.place(value, "scratch")
            case State():
                entry.bindings[slot] = entry.place(value, "state")
            case Variable():
                entry.bindings[slot] = "places.variable"
                entry.variable = "kReads" if entry.operator.outputs else "kAssigns"
        return "nullptr"

    def _tensor(self, tensor: Tensor, entry: _Entry) -> str:
        if tensor not in self.tensors:
            is_copied = tensor.data is not None and tensor not in self._division.in_file
            address = self._weights.address(tensor.data or b"") if is_copied else None
            self.tensors[tensor] = f"kTensor{len(self.tensors)}", address
        symbol, address = self.tensors[tensor]
        own = (*entry.operator.inputs, *entry.operator.outputs)
        if not address:
            given = f"*places.tensors[{own.index(tensor)}]" if tensor in own else None
            entry.bindings[f"{symbol}.bytes"] = given or entry.place(tensor, "scratch")
        return symbol
