"""Spells a call's arguments in C++. Where things lie is for the runtime to say."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import C_TYPES, Call, Callee, Packed, Scratch, State, Variable

Placed = Tensor | Scratch | State | Packed | Variable | Callee


@dataclass
class Node:
    operator: Operator
    call: Call
    symbol: str
    fields: list[tuple[str, str]] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)  # definitions that the fields point to
    before: list["Node"] = field(default_factory=list)
    otherwise: "Node | None" = None
    moves: bool = False  # whether its arguments get an address when the firmware runs

    @property
    def steps(self) -> list["Node"]:
        return [*self.before, self, *(self.otherwise.steps if self.otherwise else ())]


def node_of(op: Operator, call: Call, symbol: str) -> Node:
    """With its fields still to be filled."""
    before = [node_of(op, step, f"{symbol}Step{n}") for n, step in enumerate(call.before)]
    otherwise = node_of(op, call.otherwise, f"{symbol}Next") if call.otherwise else None
    return Node(op, call, symbol, before=before, otherwise=otherwise)


def literal(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | np.integer):
        return "INT32_MIN" if value == -(2**31) else str(value)
    assert isinstance(value, float | np.floating), value
    with np.errstate(over="ignore"):
        single = np.float32(value)
    if np.isfinite(single):
        return f"{single!s}f"
    if np.isnan(single):
        return '__builtin_nanf("")'
    return "-__builtin_inff()" if single < 0 else "__builtin_inff()"


class Speller:
    """For one file, in which equal tables are defined once.

    `pointer` gets a value and the C++ name of the field that points to it. It gives `nullptr` for
    an address that the firmware must fill in."""

    def __init__(self, pointer: Callable[[Placed, str], str]) -> None:
        self._pointer = pointer
        self._tables: dict[tuple[str, str], str] = {}

    def fill(self, node: Node) -> None:
        for step in node.steps:
            for key, value in step.call.args.items():
                step.fields.append((key, self._value(value, step, f"k{step.symbol}.{key}")))

    def _table(self, element: str, items: list[str], node: Node) -> str:
        if not items:
            return "nullptr"
        key = (element, ", ".join(items))
        if key not in self._tables:
            name = self._tables[key] = f"k{node.symbol}Table{len(node.tables)}"
            rows = textwrap.indent(textwrap.fill(key[1], 96, break_on_hyphens=False), " " * 4)
            node.tables.append(f"{element} {name}[] = {{\n{rows}\n}};")
        return self._tables[key]

    def _value(self, value: object, node: Node, slot: str) -> str:
        if isinstance(value, Placed):
            pointer = self._pointer(value, slot)
            node.moves |= pointer == "nullptr" and not isinstance(value, Tensor)
            return pointer
        match value:
            case None:
                return "nullptr"
            case np.ndarray():
                items = list(map(literal, value.ravel().tolist()))
                return self._table(f"const {C_TYPES[value.dtype.name]}", items, node)
            case tuple():
                items = [self._value(item, node, slot) for item in value]
                return self._table("const Tensor* const", items, node)
            case list():
                items = [self._value(item, node, f"{slot}[{n}]") for n, item in enumerate(value)]
                return "{" + ", ".join(items) + "}"
            case Mapping():
                fields = (f".{k} = {self._value(v, node, f'{slot}.{k}')}" for k, v in value.items())
                return "{" + ", ".join(fields) + "}"
        return literal(value)
