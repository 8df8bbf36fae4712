"""Makes models: `GraphBuilder` collects a subgraph and `write_model` serialises subgraphs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import flatbuffers
import numpy as np
import tflite
from flatbuffers import flexbuffers

from kbench.model import compression, schema
from kbench.model.graph import Array, Compression, Operator, Quantization, Subgraph, Tensor

_OPERATOR_CODES = {name: code for code, name in schema.OPERATOR_NAMES.items()}
_TYPE_CODES = {name: code for code, name in schema.TYPE_NAMES.items()}
_BUFFER_ALIGNMENT = 16

# An operator's options table is named after it, but for these.
_SHARED_TABLES = {
    **dict.fromkeys(("AVERAGE_POOL_2D", "L2_POOL_2D", "MAX_POOL_2D"), "Pool2DOptions"),
    **dict.fromkeys(("MEAN", "REDUCE_ALL", "REDUCE_MAX", "REDUCE_MIN", "SUM"), "ReducerOptions"),
    "L2_NORMALIZATION": "L2NormOptions",
}
_OWN_TABLES = {name.lower(): name for name in schema.OPTION_TABLES.values()}


class GraphBuilder:
    def __init__(self) -> None:
        self._tensors: list[Tensor] = []
        self._inputs: list[Tensor] = []
        self._operators: list[Operator] = []

    def tensor(
        self,
        shape: Sequence[int],
        dtype: str,
        quantization: Quantization | None = None,
        name: str = "",
        data: bytes | None = None,
        compression: Compression | None = None,
    ) -> Tensor:
        index = len(self._tensors)
        dims = tuple(map(int, shape))
        plain = Tensor(index, name or f"t{index}", dtype, dims, quantization, data)
        self._tensors.append(replace(plain, compression=compression))
        return self._tensors[-1]

    def input(
        self,
        shape: Sequence[int],
        dtype: str,
        quantization: Quantization | None = None,
        name: str = "",
    ) -> Tensor:
        self._inputs.append(self.tensor(shape, dtype, quantization, name))
        return self._inputs[-1]

    def constant(
        self, values: Array, quantization: Quantization | None = None, name: str = ""
    ) -> Tensor:
        return self.tensor(values.shape, values.dtype.name, quantization, name, values.tobytes())

    def variable(
        self, shape: Sequence[int], dtype: str, quantization: Quantization | None = None
    ) -> Tensor:
        """State that an operator keeps from one inference to the next."""
        self._tensors[-1] = replace(self.tensor(shape, dtype, quantization), is_variable=True)
        return self._tensors[-1]

    def add(
        self,
        kind: str,
        inputs: Sequence[Tensor | None],
        outputs: Sequence[Tensor],
        intermediates: Sequence[Tensor] = (),
        **options: Any,
    ) -> None:
        """Appends an operator. A `kind` that the schema does not have is a custom operator."""
        operator = Operator(len(self._operators), kind, tuple(inputs), tuple(outputs), options)
        if kind not in _OPERATOR_CODES:
            custom_data = bytes(flexbuffers.Dumps(options)) if options else b""
            operator = replace(operator, options={}, is_custom=True, custom_data=custom_data)
        self._operators.append(replace(operator, intermediates=tuple(intermediates)))

    def finish(self, outputs: Sequence[Tensor]) -> Subgraph:
        return Subgraph(
            tuple(self._tensors), tuple(self._inputs), tuple(outputs), tuple(self._operators)
        )


def write_model(
    subgraphs: Sequence[Subgraph], signatures: Mapping[str, int] | None = None
) -> bytes:
    """`signatures` gives names to subgraphs, by their indices."""
    return _Writer().model(subgraphs, signatures or {})


class _Writer:
    def __init__(self) -> None:
        self._builder = flatbuffers.Builder()
        self._buffers = [self._table("Buffer")]  # buffer 0 is empty by convention
        self._codes: dict[tuple[str, bool], int] = {}

    def model(self, subgraphs: Sequence[Subgraph], signatures: Mapping[str, int]) -> bytes:
        graphs = self._tables([self._subgraph(subgraph) for subgraph in subgraphs])
        entries = [
            self._table(
                "SignatureDef", SignatureKey=self._builder.CreateString(name), SubgraphIndex=index
            )
            for name, index in signatures.items()
        ]
        root = self._table(
            "Model",
            Version=schema.VERSION,
            Subgraphs=graphs,
            OperatorCodes=self._tables([self._code(*code) for code in self._codes]),
            Metadata=self._compression(subgraphs),
            Buffers=self._tables(self._buffers),
            SignatureDefs=self._tables(entries) if entries else None,
        )
        self._builder.Finish(root, file_identifier=schema.FILE_IDENTIFIER)
        return bytes(self._builder.Output())

    def _table(self, table: str, **fields: Any) -> int:
        module = schema.table_module(table)
        module.Start(self._builder)
        for field, value in fields.items():
            if value is not None:
                getattr(module, f"{table}Add{field}")(self._builder, value)
        return int(module.End(self._builder))

    def _tables(self, offsets: Sequence[int]) -> int:
        self._builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self._builder.PrependUOffsetTRelative(offset)
        return int(self._builder.EndVector())

    def _numbers(self, values: Sequence[float], dtype: str = "int32") -> int:
        return int(self._builder.CreateNumpyVector(np.array(values, dtype)))

    def _indices(self, tensors: Sequence[Tensor | None]) -> int:
        return self._numbers([tensor.index if tensor else -1 for tensor in tensors])

    def _code(self, name: str, is_custom: bool) -> int:
        code = tflite.BuiltinOperator.CUSTOM if is_custom else _OPERATOR_CODES[name]
        return self._table(
            "OperatorCode",
            DeprecatedBuiltinCode=min(code, 127),
            BuiltinCode=code,
            CustomCode=self._builder.CreateString(name) if is_custom else None,
        )

    def _buffer(self, data: bytes) -> int:
        self._builder.Prep(_BUFFER_ALIGNMENT, len(data))
        self._buffers.append(self._table("Buffer", Data=self._builder.CreateByteVector(data)))
        return len(self._buffers) - 1

    def _compression(self, subgraphs: Sequence[Subgraph]) -> int | None:
        entries = [
            [
                compression.Entry(t.index, self._buffer(t.compression.tables), t.compression.bits)
                for t in subgraph.tensors
                if t.compression
            ]
            for subgraph in subgraphs
        ]
        if not any(entries):
            return None
        buffer = self._buffer(compression.write_entries(entries))
        name = self._builder.CreateString(compression.METADATA_NAME)
        return self._tables([self._table("Metadata", Name=name, Buffer=buffer)])

    def _tensor(self, tensor: Tensor) -> int:
        buffer = 0 if tensor.data is None else self._buffer(tensor.data)
        parameters = None
        if tensor.quantization:
            parameters = self._table(
                "QuantizationParameters",
                Scale=self._numbers(tensor.quantization.scales, "float32"),
                ZeroPoint=self._numbers(tensor.quantization.zero_points, "int64"),
                QuantizedDimension=tensor.quantization.axis,
            )
        return self._table(
            "Tensor",
            Shape=self._numbers(tensor.shape),
            Type=_TYPE_CODES[tensor.dtype],
            Buffer=buffer,
            Name=self._builder.CreateString(tensor.name),
            Quantization=parameters,
            IsVariable=tensor.is_variable,
        )

    def _option(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._builder.CreateString(value)
        return self._numbers(value) if isinstance(value, tuple | list) else value

    def _operator(self, operator: Operator) -> int:
        options = options_type = None
        if operator.options:
            own = operator.type.replace("_", "").lower() + "options"
            table = operator.options_table or _SHARED_TABLES.get(operator.type) or _OWN_TABLES[own]
            fields = schema.option_fields(table)
            values = {fields[key]: self._option(value) for key, value in operator.options.items()}
            options = self._table(table, **values)
            options_type = getattr(tflite.BuiltinOptions, table)
        code, custom_data = (operator.type, operator.is_custom), operator.custom_data
        return self._table(
            "Operator",
            OpcodeIndex=self._codes.setdefault(code, len(self._codes)),
            Inputs=self._indices(operator.inputs),
            Outputs=self._indices(operator.outputs),
            BuiltinOptionsType=options_type,
            BuiltinOptions=options,
            CustomOptions=self._builder.CreateByteVector(custom_data) if custom_data else None,
            Intermediates=self._indices(operator.intermediates) if operator.intermediates else None,
        )

    def _subgraph(self, subgraph: Subgraph) -> int:
        return self._table(
            "SubGraph",
            Tensors=self._tables([self._tensor(tensor) for tensor in subgraph.tensors]),
            Inputs=self._indices(subgraph.inputs),
            Outputs=self._indices(subgraph.outputs),
            Operators=self._tables([self._operator(op) for op in subgraph.operators]),
        )
