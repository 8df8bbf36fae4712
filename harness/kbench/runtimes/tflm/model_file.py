"""Where things lie in a .tflite file, and the checksum by which registrations know it."""

import struct
from dataclasses import dataclass
from typing import Any

import tflite

_OPERATOR_INPUTS, _BUFFER_DATA = 6, 4  # the fields' places in their tables' vtables
_WORD = 2**32 - 1
_MIXER = 0x9E3779B1


@dataclass(frozen=True)
class ModelFile:
    """`ModelFile` in firmware/tflm/fast_operators.h."""

    nbytes: int
    checksum: int
    inputs_at: list[int]  # for each operator asked about, the offset of its list of inputs


def checksum(data: bytes) -> int:
    """As `Checksum` in firmware/tflm/fast_resolver.h."""
    whole, total = len(data) - len(data) % 4, 0
    words = (word for (word,) in struct.iter_unpack("<I", data[:whole]))
    for part in (words, data[whole:]):
        for value in part:
            total = ((total << 13 | total >> 19) ^ value) * _MIXER & _WORD
    return total


def _elements_at(table: Any, field: int) -> int:
    offset = table._tab.Offset(field)
    return int(table._tab.Vector(offset)) if offset else 0


def described(data: bytes, operators: list[tuple[int, int]]) -> ModelFile:
    """`operators` are subgraphs, each with a position in it."""
    root = tflite.Model.GetRootAs(data)
    tables = (root.Subgraphs(subgraph).Operators(index) for subgraph, index in operators)
    # TFLM points to a list's length, which comes before its elements.
    inputs_at = [max(_elements_at(table, _OPERATOR_INPUTS) - 4, 0) for table in tables]
    return ModelFile(len(data), checksum(data), inputs_at)


def data_offset(data: bytes, subgraph: int, tensor: int) -> int:
    """Of a constant tensor's contents."""
    root = tflite.Model.GetRootAs(data)
    buffer = root.Buffers(root.Subgraphs(subgraph).Tensors(tensor).Buffer())
    return _elements_at(buffer, _BUFFER_DATA)
