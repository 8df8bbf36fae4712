"""Reads a `.tflite` flatbuffer. The file is untrusted: every index and length is checked."""

import struct
from collections.abc import Sequence
from typing import Any, TypeVar

import tflite

from kbench.base.errors import InputError
from kbench.base.text import printable
from kbench.model import compression, schema
from kbench.model.graph import Compression, Model, Operator, Quantization, Subgraph, Tensor

MAX_OPERATORS = 100_000
MAX_CALL_DEPTH = 32
_MAX_RANK = 16

_Item = TypeVar("_Item")

# What the generated accessors raise when an offset leads outside the file.
_DAMAGE = (struct.error, IndexError, TypeError, ValueError, OverflowError)


def read_model(data: bytes, name: str) -> Model:
    if not data:
        raise InputError(f"model {name} is an empty file; export or copy it again")
    if data[4:8] != schema.FILE_IDENTIFIER:
        if data.startswith(b"version https://git-lfs"):
            raise InputError(f"model {name} is a Git LFS pointer; run `git lfs pull`")
        raise InputError(
            f"model {name} is not a TFLite file (no TFL3 identifier); convert it to .tflite first"
        )
    try:
        reader = _Reader(data, name)
        subgraphs, signatures = reader.subgraphs(), reader.signatures()
        model = Model(name, subgraphs, data, signatures, None, reader.has_buffers_by_offset)
    except _DAMAGE as error:
        raise InputError(
            f"model {name} is truncated or damaged; export or copy it again"
        ) from error
    _check_calls(model)
    return model


def _pick(items: Sequence[_Item], index: int) -> _Item:
    if index < 0:
        raise IndexError(index)
    return items[index]


class _Reader:
    def __init__(self, data: bytes, name: str) -> None:
        self._data = data
        self._name = name
        self._root = tflite.Model.GetRootAs(data)
        self._buffers: dict[int, bytes | None] = {}
        self.has_buffers_by_offset = False
        # Tables may share a vector, so a small file could describe an endless amount of data.
        self._budget = 4 * len(data) + 2**20
        self._codes = [self._code(code) for code in self._tables(self._root, "OperatorCodes")]

    def subgraphs(self) -> tuple[Subgraph, ...]:
        if self._root.Version() != schema.VERSION:
            raise InputError(
                f"model {self._name} has schema version {self._root.Version()}, and TFLM reads "
                f"only {schema.VERSION}; convert it again"
            )
        tables = self._tables(self._root, "Subgraphs")
        if sum(table.OperatorsLength() for table in tables) > MAX_OPERATORS:
            self._spend(4 * max(table.OperatorsLength() for table in tables))
            raise InputError(
                f"model {self._name} is past the limit of {MAX_OPERATORS:,} operators; split it"
            )
        compressed = self._compressed()
        subgraphs = tuple(self._subgraph(t, compressed.get(n, {})) for n, t in enumerate(tables))
        if not subgraphs or not subgraphs[0].operators:
            raise InputError(f"model {self._name} has no operators, so there is nothing to measure")
        return subgraphs

    def signatures(self) -> dict[str, int]:
        subgraphs = range(self._root.SubgraphsLength())
        return {
            printable(self._text(table.SignatureKey())): subgraphs[table.SubgraphIndex()]
            for table in self._tables(self._root, "SignatureDefs")
        }

    def _spend(self, nbytes: int) -> None:
        self._budget -= nbytes
        if self._budget < 0:
            raise ValueError("the file describes more than it can hold")

    def _tables(self, parent: Any, field: str) -> list[Any]:
        count = getattr(parent, f"{field}Length")()
        self._spend(8 * count)
        return [getattr(parent, field)(index) for index in range(count)]

    def _numbers(self, parent: Any, field: str) -> tuple[Any, ...]:
        if not getattr(parent, f"{field}Length")():
            return ()
        values = getattr(parent, f"{field}AsNumpy")()
        self._spend(values.size)
        return tuple(values.tolist())

    def _text(self, raw: bytes | None) -> str:
        self._spend(len(raw or b""))
        return (raw or b"").decode(errors="replace")

    def _code(self, table: Any) -> tuple[str, bool]:
        # Published models fill either field alone, and BuiltinCode() ignores small new values.
        offset = table._tab.Offset(10)
        wide = struct.unpack_from("<i", self._data, table._tab.Pos + offset)[0] if offset else 0
        code = max(wide, table.DeprecatedBuiltinCode())
        if code == tflite.BuiltinOperator.CUSTOM:
            return self._text(table.CustomCode()) or "CUSTOM", True
        return schema.OPERATOR_NAMES.get(code, f"BUILTIN_{code}"), False

    def _buffer(self, index: int) -> bytes | None:
        if index not in self._buffers:
            if index >= max(self._root.BuffersLength(), 1):
                raise IndexError(index)
            self._buffers[index] = self._contents(index) if self._root.BuffersLength() else None
        return self._buffers[index]

    def _contents(self, index: int) -> bytes | None:
        table = self._root.Buffers(index)
        if table.DataLength():
            self._spend(table.DataLength())
            return bytes(table.DataAsNumpy().data)
        start, size = table.Offset(), table.Size()
        if start <= 1 or not size:  # an offset of 1 is the converter's placeholder
            return None
        if start + size > len(self._data):
            raise IndexError(start)
        self._spend(size)
        self.has_buffers_by_offset = True
        return self._data[start : start + size]

    def _compressed(self) -> dict[int, dict[int, Compression]]:
        """By the index of the subgraph, and then of the tensor."""
        listed = self._tables(self._root, "Metadata")
        named = (each for each in listed if each.Name() == compression.METADATA_NAME)
        if not (data := next(filter(None, (self._buffer(each.Buffer()) for each in named)), None)):
            return {}
        version, subgraphs = compression.read_entries(data, self._spend)
        if version > compression.VERSION:
            raise InputError(
                f"model {self._name} has compression metadata of version {version}, and TFLM "
                f"reads only {compression.VERSION}; compress it again"
            )
        return {
            index: {e.tensor: Compression(e.bits, self._buffer(e.buffer) or b"") for e in entries}
            for index, entries in enumerate(subgraphs)
        }

    def _tensor(self, index: int, table: Any, packing: Compression | None) -> Tensor:
        shape = self._numbers(table, "Shape")
        if len(shape) > _MAX_RANK:
            raise ValueError("rank")
        quantization = None
        if (parameters := table.Quantization()) and parameters.ScaleLength():
            quantization = Quantization(
                self._numbers(parameters, "Scale"),
                self._numbers(parameters, "ZeroPoint"),
                parameters.QuantizedDimension(),
            )
        dtype = schema.TYPE_NAMES.get(table.Type(), f"type {table.Type()}")
        # TFLM starts a variable tensor at zero, whatever the file holds for it.
        data = None if table.IsVariable() else self._buffer(table.Buffer())
        if packing and not (data and packing.tables):
            raise ValueError("a compressed tensor lacks its codes or their values")
        name = self._text(table.Name())
        return Tensor(index, name, dtype, shape, quantization, data, table.IsVariable(), packing)

    def _options(self, operator: Any, name: str) -> dict[str, Any]:
        stored = operator.BuiltinOptions()
        if name == "NONE" or stored is None:
            return {}
        table = getattr(schema.table_module(name), name)()
        table.Init(stored.Bytes, stored.Pos)
        options: dict[str, Any] = {}
        for key, field in schema.option_fields(name).items():
            if hasattr(table, f"{field}AsNumpy"):
                options[key] = self._numbers(table, field)
            else:
                value = getattr(table, field)()
                options[key] = self._text(value) if isinstance(value, bytes) else value
        return options

    def _operator(self, index: int, table: Any, tensors: Sequence[Tensor]) -> Operator:
        name, is_custom = self._codes[table.OpcodeIndex()]
        inputs = (None if i == -1 else _pick(tensors, i) for i in self._numbers(table, "Inputs"))
        outputs = (_pick(tensors, i) for i in self._numbers(table, "Outputs"))
        kind = schema.OPTION_TABLES.get(table.BuiltinOptionsType(), "NONE")
        options = self._options(table, kind)
        custom_data = bytes(self._numbers(table, "CustomOptions"))
        inner = tuple(_pick(tensors, i) for i in self._numbers(table, "Intermediates"))
        return Operator(
            index, name, tuple(inputs), tuple(outputs), options, is_custom, kind, custom_data, inner
        )

    def _subgraph(self, table: Any, compressed: dict[int, Compression]) -> Subgraph:
        listed = enumerate(self._tables(table, "Tensors"))
        tensors = tuple(self._tensor(n, each, compressed.get(n)) for n, each in listed)
        operators = enumerate(self._tables(table, "Operators"))
        return Subgraph(
            tensors,
            tuple(_pick(tensors, index) for index in self._numbers(table, "Inputs")),
            tuple(_pick(tensors, index) for index in self._numbers(table, "Outputs")),
            tuple(self._operator(index, operator, tensors) for index, operator in operators),
        )


def _check_calls(model: Model) -> None:
    """Refuses calls to missing subgraphs, and calls that recurse or nest too deep."""
    callees = [{c for op in graph.operators for c in op.callees} for graph in model.subgraphs]
    if any(not 0 <= callee < len(callees) for called in callees for callee in called):
        raise InputError(f"model {model.name} calls a subgraph that it lacks; export it again")
    level = set(range(len(callees)))
    for _ in range(MAX_CALL_DEPTH + 1):
        level = {callee for caller in level for callee in callees[caller]}
    if level:
        raise InputError(
            f"model {model.name} has subgraph calls that recurse or are nested past the limit of "
            f"{MAX_CALL_DEPTH} deep; flatten it"
        )
